#include "apps/pixelcrypt-remote/viewer/speaker.h"

#include "apps/common/terminal.h"

namespace pxc::remote {
namespace {

static_assert(kAudioRate == app::AudioOutput::kRate && kAudioChannels == app::AudioOutput::kChannels);
constexpr uint16_t kBufferFrames = 512;
constexpr auto kReopenInterval = std::chrono::seconds(2);

}  // namespace

void Speaker::open() {
  output_.emplace(kBufferFrames, [this](std::span<float> samples) { buffer_.pull(samples); });
}

void Speaker::play(ByteView packet) {
  const std::vector<float> samples = decoder_.decode(packet);
  if (output_ && output_->hasStopped()) {
    app::warn("the audio device has gone; waiting for it");
    output_.reset();
    nextAttempt_ = Clock::now() + kReopenInterval;
  }
  if (!output_ && Clock::now() >= nextAttempt_) {
    bestEffort([&] { open(); });
    nextAttempt_ = Clock::now() + kReopenInterval;
  }
  if (output_) buffer_.push(samples);
}

}  // namespace pxc::remote
