// A framer turns one track's packets or pictures into the plaintext of its messages.
#pragma once

#include <deque>

#include "frames/message.h"
#include "media/damage.h"
#include "media/sealing/timeline.h"

namespace pxc::media {

struct Sample {
  frames::Header header;
  Bytes payload{};
  int64_t decodeTime = header.time;
};

class Framer : public NonCopyable {
 public:
  // `origin` is the source's time that becomes 0, in microseconds.
  Framer(TrackInfo info, int64_t origin) : info_(std::move(info)), timeline_(info_, origin) {}

  const TrackInfo& info() const { return info_; }
  // Returns what the preamble says of the track.
  virtual frames::Track describe() const = 0;

  const std::deque<Sample>& ready() const { return ready_; }
  // Returns the memory that the ready samples take.
  uint64_t readySize() const { return readySize_; }
  Sample takeReady();
  // Makes a sample of any packets that wait for more, since the other tracks have moved on.
  virtual void flush() {}
  void finish();

  bool isFinished() const { return isFinished_; }
  // Returns whether the track may have long gaps, so that the others should not wait for it.
  bool isSparse() const { return info_.type() != AVMEDIA_TYPE_VIDEO && info_.type() != AVMEDIA_TYPE_AUDIO; }
  virtual int64_t endTime() const { return timeline_.end(); }
  uint64_t packetCount() const { return packetCount_; }

 protected:
  virtual void drain() { flush(); }
  void emit(Sample sample);
  // Describes damage at the time that the track has reached.
  Damage damageHere(Damage::Kind kind, std::string cause) const;

  TrackInfo info_;
  Timeline timeline_;
  uint64_t packetCount_ = 0;

 private:
  std::deque<Sample> ready_;
  uint64_t readySize_ = 0;
  bool isFinished_ = false;
};

}  // namespace pxc::media
