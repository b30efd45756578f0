// Plays the server's Audio records.
#pragma once

#include "apps/common/audio_output.h"
#include "apps/pixelcrypt-remote/audio/jitter_buffer.h"

namespace pxc::remote {

class Speaker {
 public:
  // Throws PXC_ERROR_UNAVAILABLE if there is no audio device.
  Speaker() : output_(kBufferFrames, [this](std::span<float> samples) { buffer_.pull(samples); }) {}

  void play(ByteView packet) { buffer_.push(decoder_.decode(packet)); }

 private:
  static_assert(kAudioRate == app::AudioOutput::kRate && kAudioChannels == app::AudioOutput::kChannels);
  static constexpr uint16_t kBufferFrames = 512;

  AudioDecoder decoder_;
  JitterBuffer buffer_;
  app::AudioOutput output_;
};

}  // namespace pxc::remote
