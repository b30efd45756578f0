#include "apps/pixelcrypt-remote/audio/jitter_buffer.h"

#include <algorithm>

namespace pxc::remote {
namespace {

constexpr size_t kCrossFade = 5 * kSamplesPerMillisecond;

}  // namespace

// The cross-fade keeps the cut from clicking.
void JitterBuffer::skip(size_t count) {
  for (size_t at = std::min(kCrossFade, samples_.size() - count); at-- > 0;) {
    const float share = static_cast<float>(at) / kCrossFade;
    samples_[count + at] = share * samples_[count + at] + (1 - share) * samples_[at];
  }
  samples_.erase(samples_.begin(), samples_.begin() + static_cast<ptrdiff_t>(count));
  lowestLevel_ = std::min(lowestLevel_, samples_.size());
}

void JitterBuffer::push(std::span<const float> samples) {
  const std::lock_guard lock(mutex_);
  samples_.insert(samples_.end(), samples.begin(), samples.end());
  if (samples_.size() > kMaxLevel) skip(samples_.size() - kMaxLevel);
}

void JitterBuffer::pull(std::span<float> output) {
  const std::lock_guard lock(mutex_);
  isPlaying_ = isPlaying_ || samples_.size() >= kStartLevel + output.size();
  const auto count = static_cast<ptrdiff_t>(isPlaying_ ? std::min(output.size(), samples_.size()) : 0);
  std::fill(std::copy_n(samples_.begin(), count, output.begin()), output.end(), 0.0F);
  samples_.erase(samples_.begin(), samples_.begin() + count);
  isPlaying_ = count == std::ssize(output);

  lowestLevel_ = std::min(lowestLevel_, samples_.size());
  playedInWindow_ += output.size();
  if (playedInWindow_ < kWindow) return;
  if (lowestLevel_ > kStartLevel + kSamplesPerPacket) skip(lowestLevel_ - kStartLevel);
  lowestLevel_ = kMaxLevel;
  playedInWindow_ = 0;
}

}  // namespace pxc::remote
