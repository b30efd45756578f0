// Consumes every track but the pictures: the chosen ones go to their sinks, and the others are only checked.
#pragma once

#include "player/input/protected_input.h"
#include "player/packet_sink.h"

namespace pxc::player {

class TrackFeed {
 public:
  explicit TrackFeed(ProtectedInput& input) : input_(input), sinks_(input.tracks().size()) {}

  // With a null sink, the track is only checked.
  void play(uint32_t track, PacketSink* sink) { sinks_.at(track) = sink; }
  // Takes the waiting packets for about that many microseconds. Returns false if it ran out of time.
  bool feed(int64_t allowance = INT32_MAX);
  // Returns the latest time that the audio and video among these tracks have reached, in microseconds.
  int64_t end() const { return end_; }

 private:
  bool takeOne(uint32_t track);

  ProtectedInput& input_;
  std::vector<PacketSink*> sinks_;
  uint64_t seekCount_ = 0;
  int64_t end_ = 0;
};

}  // namespace pxc::player
