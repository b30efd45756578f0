#include "media/key_trial.h"

namespace pxc::media {
namespace {

// There are several trials, so that a single damaged sample does not cost the whole file.
constexpr int kPictureTrials = 3;
constexpr int kAudioTrials = 15;
constexpr uint64_t kFlacSync = 0x7ffc;

}  // namespace

// A key frame needs no other picture, and an audio packet needs no other to be well formed.
bool KeyTrial::decodes(const TrackPacket& packet, ByteView plaintext) {
  // FLAC is judged by its frame sync code, since FFmpeg 5.1 rejects valid 32-bit frames.
  if (track_.parameters->codec_id == AV_CODEC_ID_FLAC)
    return plaintext.size() >= 2 && readBigEndian(plaintext.first(2)) >> 1 == kFlacSync;
  const bool hasConfig = track_.nalCodec() != nullptr;
  if (!decoder_ || (hasConfig && packet.config != config_)) {
    const CodecParameters parameters = copyOf(*track_.parameters);
    if (hasConfig) setExtradata(*parameters, *packet.config);
    decoder_.reset();
    bestEffort([&] { decoder_ = openDecoder(*parameters, track_.timeBase, Faults::Report); });
    if (!decoder_) return true;  // without a decoder, there is no evidence against the key
    config_ = packet.config;
  }
  bool passed = avcodec_send_packet(decoder_.get(), packetOf(plaintext).get()) >= 0;
  avcodec_send_packet(decoder_.get(), nullptr);
  const Frame frame = makeFrame();
  int result = 0;
  while ((result = avcodec_receive_frame(decoder_.get(), frame.get())) >= 0)
    passed = passed && frame->decode_error_flags == 0;
  avcodec_flush_buffers(decoder_.get());
  return passed && result == AVERROR_EOF;
}

bool KeyTrial::wants(const TrackPacket& packet) const {
  if (!packet.protection || (packet.packet->flags & AV_PKT_FLAG_KEY) == 0) return false;
  const auto found = scores_.find(packet.protection->keyId);
  if (found == scores_.end()) return true;
  // One picture that decodes proves the key. Noise sometimes decodes as audio, so that needs a majority.
  const Score& score = found->second;
  return track_.isPicture() ? score.failed == score.tried : score.tried < kAudioTrials;
}

void KeyTrial::add(const TrackPacket& packet, ByteView plaintext) {
  if (!wants(packet)) return;
  Score& score = scores_[packet.protection->keyId];
  ++score.tried;
  if (!decodes(packet, plaintext)) ++score.failed;
  if (score.tried == (track_.isPicture() ? kPictureTrials : kAudioTrials))
    judge(packet.protection->keyId, score);
}

void KeyTrial::judge(const KeyId& id, const Score& score) const {
  if (track_.isPicture() ? score.failed < score.tried : 2 * score.failed <= score.tried) return;
  fail(PXC_ERROR_WRONG_KEY, "wrong key for key id {}, or a damaged file: its {} cannot be decoded", toHex(id),
       track_.isPicture() ? "pictures" : "audio");
}

void KeyTrial::finish() const {
  for (const auto& [id, score] : scores_) judge(id, score);
}

}  // namespace pxc::media
