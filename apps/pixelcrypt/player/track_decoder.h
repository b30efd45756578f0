// Turns the picture track's packets into planes on the device, in the order of showing.
#pragma once

#include "apps/pixelcrypt/protected_input.h"
#include "codec/video_decoder.h"

namespace pxc::app {

// Times are in microseconds.
class TrackDecoder : public NonCopyable {
 public:
  // False if it was passed over, because decoding cannot begin there.
  virtual bool add(const media::TrackPacket& packet) = 0;
  // Lets go of the pictures that are held in case an earlier one follows, up to that time.
  virtual void release(int64_t time) = 0;
  // If not, pictures come out sooner by reading further.
  virtual bool releasesWithoutLoss() const = 0;
  // For a seek.
  virtual void restart() = 0;
  virtual bool isEmpty() const = 0;

  virtual size_t readyCount() const = 0;
  virtual int64_t readyTime(size_t index) const = 0;
  // Each takes the first that is ready. The planes last until the next call.
  virtual Planes takePlanes() = 0;
  virtual void drop() = 0;

  // Of the first picture that was concealed.
  virtual const std::optional<std::string>& firstDamage() const = 0;
  // Which the track is known to reach.
  int64_t end() const { return end_; }

 protected:
  int64_t end_ = 0;
};

}  // namespace pxc::app
