#include "apps/pixelcrypt-remote/audio/opus.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace pxc::remote {
namespace {

constexpr int kBitRate = 128000;
// No Opus packet lasts longer.
constexpr size_t kMaxPacketSamples = 120 * kSamplesPerMillisecond;

}  // namespace

AudioEncoder::AudioEncoder()
    : encoder_(allocated(
          opus_encoder_create(kAudioRate, kAudioChannels, OPUS_APPLICATION_RESTRICTED_LOWDELAY, nullptr))) {
  // At a variable rate, the sizes of encrypted packets would give speech away (RFC 6562).
  if (opus_encoder_ctl(encoder_.get(), OPUS_SET_VBR(0)) != OPUS_OK ||
      opus_encoder_ctl(encoder_.get(), OPUS_SET_BITRATE(kBitRate)) != OPUS_OK)
    fail(PXC_ERROR_INTERNAL, "libopus refused a constant bit rate");
}

Bytes AudioEncoder::encode(std::span<const float> samples) {
  Bytes packet(kMaxAudioPacket);
  const int size =
      opus_encode_float(encoder_.get(), samples.data(), static_cast<int>(samples.size() / kAudioChannels),
                        packet.data(), kMaxAudioPacket);
  if (size < 0) fail(PXC_ERROR_INTERNAL, "libopus failed: {}", opus_strerror(size));
  packet.resize(size);
  return packet;
}

AudioDecoder::AudioDecoder()
    : decoder_(allocated(opus_decoder_create(kAudioRate, kAudioChannels, nullptr))) {}

std::vector<float> AudioDecoder::decode(ByteView packet) {
  std::vector<float> samples(kMaxPacketSamples);
  const int frames = packet.empty() || packet.size() > kMaxAudioPacket
                         ? OPUS_INVALID_PACKET
                         : opus_decode_float(decoder_.get(), packet.data(), static_cast<int>(packet.size()),
                                             samples.data(), kMaxPacketSamples / kAudioChannels, 0);
  if (frames < 0)
    fail(PXC_ERROR_FORMAT, "the server's audio is not an Opus packet of up to {} bytes", kMaxAudioPacket);
  samples.resize(static_cast<size_t>(frames) * kAudioChannels);
  // A sound server that mixes floats would let a louder sample past the user's volume.
  for (float& sample : samples) sample = std::isnan(sample) ? 0 : std::clamp(sample, -1.0F, 1.0F);
  return samples;
}

}  // namespace pxc::remote
