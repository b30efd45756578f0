#include "player/audio/audio_queue.h"

#include <algorithm>

namespace pxc::player {
namespace {

// Containers round their times. Closing a gap this small avoids a click, and cannot be seen.
constexpr int64_t kRounding = 20000;

}  // namespace

void AudioQueue::add(media::AudioChunk chunk) {
  int64_t start = positionOf(chunk.microseconds);
  if (latestEnd_ && std::abs(start - *latestEnd_) <= positionOf(kRounding)) start = *latestEnd_;
  const int64_t end = start + static_cast<int64_t>(chunk.samples.size()) / format_.channels;
  latestEnd_ = end;
  runs_.push_back({start, end, std::move(chunk.samples)});
  dropPlayed();
}

void AudioQueue::play(std::span<float> output) {
  std::fill(output.begin(), output.end(), 0.0F);
  const int64_t end = playhead_ + static_cast<int64_t>(output.size()) / format_.channels;
  for (const Run& run : runs_) {
    const int64_t first = std::max(run.start, playhead_);
    const int64_t count = (std::min(run.end, end) - first) * format_.channels;
    for (int64_t i = 0; i < count; ++i) {
      output[(first - playhead_) * format_.channels + i] =
          run.samples[(first - run.start) * format_.channels + i];
    }
  }
  playhead_ = end;
  dropPlayed();
}

AudioQueue::Part AudioQueue::take(std::span<float> output) {
  if (!runs_.empty()) playhead_ = std::max(playhead_, runs_.front().start);
  int64_t end = playhead_;
  for (const Run& run : runs_) {
    if (run.start <= end) end = std::max(end, run.end);
  }
  const Part part = {playhead(), std::min<size_t>(end - playhead_, output.size() / format_.channels)};
  play(output.first(part.frames * format_.channels));
  return part;
}

void AudioQueue::skipQueued() {
  if (!runs_.empty()) playhead_ = std::max(playhead_, runs_.back().end);
  runs_.clear();
}

void AudioQueue::clear() {
  runs_.clear();
  latestEnd_.reset();
}

void AudioQueue::movePlayhead(int64_t time) {
  playhead_ = positionOf(time);
  dropPlayed();
}

void AudioQueue::dropPlayed() {
  while (!runs_.empty() && runs_.front().end <= playhead_) runs_.pop_front();
}

}  // namespace pxc::player
