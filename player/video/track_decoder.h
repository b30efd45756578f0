// Decodes the video track's packets into planes on the device, in presentation order.
#pragma once

#include "codec/video_decoder.h"
#include "player/input/protected_input.h"

namespace pxc::player {

// Times are in microseconds.
class TrackDecoder : public NonCopyable {
 public:
  // Returns false if the packet was skipped because decoding cannot begin there.
  virtual bool add(const media::TrackPacket& packet) = 0;
  // Outputs the pictures that are held for reordering, up to that time.
  virtual void release(int64_t time) = 0;
  // Returns false if `release` discards references. The caller should then read further instead.
  virtual bool releasesWithoutLoss() const = 0;
  // Discards all pictures and references. Call it after a seek.
  virtual void restart() = 0;
  virtual bool isEmpty() const = 0;

  virtual size_t readyCount() const = 0;
  virtual int64_t readyTime(size_t index) const = 0;
  // Each removes the first ready picture. The planes stay valid until the next call.
  virtual Planes takePlanes() = 0;
  virtual void drop() = 0;

  // Describes the first damage that was concealed.
  virtual const std::optional<std::string>& firstDamage() const = 0;
  // Returns the time that the track is known to reach.
  int64_t end() const { return end_; }

 protected:
  int64_t end_ = 0;
};

}  // namespace pxc::player
