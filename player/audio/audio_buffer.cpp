#include "player/audio/audio_buffer.h"

#include "player/timing/clock.h"

namespace pxc::player {
namespace {

// This much queued audio covers the slowest picture on a software GPU.
constexpr int64_t kQueuedTime = kSecond / 2;
constexpr int64_t kMaxIdleTime = kSecond;

}  // namespace

AudioBuffer::AudioBuffer(media::AudioFormat format, int64_t latency)
    : format_(format), latency_(latency), queue_(format.rate > 0 ? format : media::AudioFormat{1, 1}) {}

void AudioBuffer::setTrack(const media::TrackInfo* track) {
  decoder_ =
      track != nullptr && format_.rate > 0 ? std::make_unique<media::AudioDecoder>(*track, format_) : nullptr;
  const std::lock_guard lock(mutex_);
  queue_.clear();
}

AudioQueue::Part AudioBuffer::play(std::span<float> output) {
  const std::lock_guard lock(mutex_);
  const AudioQueue::Part part = {queue_.playhead(), output.size() / channels()};
  if (!running_) {
    std::ranges::fill(output, 0.0F);
    return part;
  }
  latestFill_ = steadyMicroseconds();
  // The device plays the buffer before this one first.
  const int64_t delay = kSecond * static_cast<int64_t>(part.frames) / format_.rate + latency_;
  heardMinusSteady_ = part.time - delay - latestFill_;
  queue_.play(output);
  return part;
}

AudioQueue::Part AudioBuffer::take(std::span<float> output) {
  const std::lock_guard lock(mutex_);
  return queue_.take(output);
}

bool AudioBuffer::wantsMore() {
  const std::lock_guard lock(mutex_);
  // A device that has stopped asking for samples must not block the pictures behind the audio packets.
  if (const int64_t idle = steadyMicroseconds() - latestFill_; running_ && idle > kMaxIdleTime) {
    queue_.movePlayhead(queue_.playhead() + idle);
    latestFill_ += idle;
  }
  return queue_.queuedAhead() < kQueuedTime;
}

void AudioBuffer::add(const AVPacket& packet) {
  for (media::AudioChunk& chunk : decoder_->decode(packet)) {
    const std::lock_guard lock(mutex_);
    queue_.add(std::move(chunk));
  }
}

void AudioBuffer::forgetQueued() {
  decoder_->reset();
  const std::lock_guard lock(mutex_);
  queue_.clear();
}

void AudioBuffer::skipQueued() {
  const std::lock_guard lock(mutex_);
  queue_.skipQueued();
}

void AudioBuffer::start() {
  const std::lock_guard lock(mutex_);
  running_ = true;
  latestFill_ = steadyMicroseconds();
}

void AudioBuffer::stopAt(int64_t time) {
  const std::lock_guard lock(mutex_);
  running_ = false;
  heardMinusSteady_.reset();
  queue_.movePlayhead(time);
}

std::optional<int64_t> AudioBuffer::heard() {
  const std::lock_guard lock(mutex_);
  if (!hasTrack() || !heardMinusSteady_) return std::nullopt;
  return *heardMinusSteady_ + steadyMicroseconds();
}

}  // namespace pxc::player
