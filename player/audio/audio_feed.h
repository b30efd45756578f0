// Consumes every track but the video: one goes to the audio device, and the others are only checked.
#pragma once

#include "player/input/protected_input.h"

namespace pxc::player {

class AudioSink : public NonCopyable {
 public:
  // Another thread may change the answer at any moment.
  virtual bool wantsMore() = 0;
  virtual void add(const AVPacket& packet) = 0;
  virtual void forgetQueued() = 0;
};

class AudioFeed {
 public:
  explicit AudioFeed(ProtectedInput& input) : input_(input) {}

  void play(uint32_t track, AudioSink& sink) {
    track_ = track;
    sink_ = &sink;
  }
  // Takes the waiting packets for about that many microseconds. Returns false if it ran out of time.
  bool feed(int64_t allowance = INT32_MAX);
  // Returns the latest time that these tracks have reached, in microseconds.
  int64_t end() const { return end_; }

 private:
  bool takeOne(uint32_t track);

  ProtectedInput& input_;
  std::optional<uint32_t> track_;
  AudioSink* sink_ = nullptr;
  std::vector<media::Packet> packets_;
  uint64_t seekCount_ = 0;
  int64_t end_ = 0;
};

}  // namespace pxc::player
