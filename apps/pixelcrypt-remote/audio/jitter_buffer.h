// Holds audio between the link and the device. Pictures are shown as they come, so it holds as little as the
// link's jitter allows, and drops what would put the audio behind them. It is thread-safe.
#pragma once

#include <deque>
#include <mutex>

#include "apps/pixelcrypt-remote/audio/opus.h"

namespace pxc::remote {

class JitterBuffer {
 public:
  static constexpr size_t kStartLevel = 30 * kSamplesPerMillisecond;
  // On a slow link, audio waits for a whole frame, and the picture is then as late.
  static constexpr size_t kMaxLevel = 600 * kSamplesPerMillisecond;
  // What has not been needed for this long is delay alone. A late burst or a fast clock leaves some.
  static constexpr size_t kWindow = 2000 * kSamplesPerMillisecond;

  void push(std::span<const float> samples);
  // Fills with silence what it lacks.
  void pull(std::span<float> output);

 private:
  void skip(size_t count);

  std::mutex mutex_;
  std::deque<float> samples_;
  bool isPlaying_ = false;
  size_t lowestLevel_ = kMaxLevel;
  size_t playedInWindow_ = 0;
};

}  // namespace pxc::remote
