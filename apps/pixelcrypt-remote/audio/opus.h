// The Opus packets of Audio records. Samples are interleaved stereo at 48 kHz.
#pragma once

#include <opus.h>

#include "base/bytes.h"
#include "base/owned.h"

namespace pxc::remote {

constexpr int kAudioRate = 48000;
constexpr int kAudioChannels = 2;
constexpr size_t kSamplesPerMillisecond = size_t{kAudioRate} / 1000 * kAudioChannels;
constexpr size_t kSamplesPerPacket = 10 * kSamplesPerMillisecond;
constexpr size_t kMaxAudioPacket = 1500;

class AudioEncoder {
 public:
  AudioEncoder();

  // Takes kSamplesPerPacket. Every packet has the same size.
  Bytes encode(std::span<const float> samples);

 private:
  Owned<OpusEncoder, opus_encoder_destroy> encoder_;
};

class AudioDecoder {
 public:
  AudioDecoder();

  // Returns up to 120 ms of samples from -1 to 1. Throws PXC_ERROR_FORMAT for a malformed or oversized
  // packet.
  std::vector<float> decode(ByteView packet);

 private:
  Owned<OpusDecoder, opus_decoder_destroy> decoder_;
};

}  // namespace pxc::remote
