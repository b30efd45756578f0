// Decoded audio, placed by its timestamps. Gaps play as silence, and late audio is dropped.
#pragma once

#include <deque>

#include "media/audio_decoder.h"

namespace pxc::player {

class AudioQueue {
 public:
  struct Part {
    int64_t time;
    size_t frames;
  };

  explicit AudioQueue(media::AudioFormat format) : format_(format) {}

  void add(media::AudioChunk chunk);
  // Fills the output from the playhead, and advances the playhead.
  void play(std::span<float> output);
  // As play, but it skips a gap at the playhead, and stops at the next one.
  Part take(std::span<float> output);
  void skipQueued();
  void clear();

  // Times are in microseconds.
  void movePlayhead(int64_t time);
  int64_t playhead() const { return timeOf(playhead_); }
  int64_t queuedAhead() const { return runs_.empty() ? 0 : timeOf(runs_.back().end - playhead_); }

 private:
  // Positions count sample frames.
  struct Run {
    int64_t start;
    int64_t end;
    std::vector<float> samples;
  };

  int64_t positionOf(int64_t time) const { return av_rescale(time, format_.rate, 1000000); }
  int64_t timeOf(int64_t position) const { return av_rescale(position, 1000000, format_.rate); }
  void dropPlayed();

  media::AudioFormat format_;
  std::deque<Run> runs_;
  std::optional<int64_t> latestEnd_;
  int64_t playhead_ = 0;
};

}  // namespace pxc::player
