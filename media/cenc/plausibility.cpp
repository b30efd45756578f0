// An arithmetic decoder makes some picture of any bytes, and FFmpeg's H.265 and VP9 decoders seldom object.
// But true data ends exactly where its picture does, whereas noise ends too early or too late. So the last
// bytes must matter to the picture, and any that follow them must not.
#include "media/cenc/plausibility.h"

extern "C" {
#include <libavutil/imgutils.h>
}

namespace pxc::media {
namespace {

constexpr uint64_t kFlacSync = 0x7ffc;
// An encoder's last few bytes only flush its state.
constexpr size_t kTailSize = 16;

// Returns the pixels, which are empty for audio, or nothing if the decoder objects. The decoder is new each
// time, so that a part which it never reaches has the same contents.
std::optional<Bytes> decodeAlone(const CencTrack& track, ByteView sample) {
  const Codec decoder = openDecoder(*track.parameters, track.timeBase, Faults::Report);
  decoder->apply_cropping = 0;
  bool passed = avcodec_send_packet(decoder.get(), packetOf(sample).get()) >= 0;
  avcodec_send_packet(decoder.get(), nullptr);
  const Frame frame = makeFrame();
  Bytes pixels;
  int result = 0;
  while ((result = avcodec_receive_frame(decoder.get(), frame.get())) >= 0) {
    passed = passed && frame->decode_error_flags == 0;
    if (!track.isPicture()) continue;
    const auto format = static_cast<AVPixelFormat>(frame->format);
    pixels.resize(std::max(av_image_get_buffer_size(format, frame->width, frame->height, 1), 0));
    av_image_copy_to_buffer(pixels.data(), static_cast<int>(pixels.size()), frame->data, frame->linesize,
                            format, frame->width, frame->height, 1);
  }
  return passed && result == AVERROR_EOF ? std::optional(std::move(pixels)) : std::nullopt;
}

// Zeros, and H.265's cabac_zero_words, may pad the data.
ByteView withoutPadding(ByteView data) {
  while (!data.empty() && (data.back() == 0 || (data.size() >= 3 && readBigEndian(data.last(3)) == 3)))
    data = data.first(data.size() - 1);
  return data;
}

// `data` is a part of the sample.
bool readsToTheEnd(const CencTrack& track, ByteView sample, ByteView data, const Bytes& pixels) {
  const ByteView tail = data.last(std::min(kTailSize, data.size()));
  return tail.empty() || std::ranges::any_of(std::array<uint8_t, 3>{0x55, 0xaa, 0xff}, [&](uint8_t mask) {
           Bytes changed(sample.begin(), sample.end());
           for (uint8_t& byte : MutableBytes(changed).subspan(tail.data() - sample.data(), tail.size()))
             byte ^= mask;
           return decodeAlone(track, changed) != pixels;
         });
}

bool hasWholeSlices(const CencTrack& track, ByteView sample, const Bytes& pixels) {
  const std::vector<ByteView> nalUnits = nalUnitsIn(sample, track.lengthSize);
  const auto largest = std::ranges::max_element(
      nalUnits, {}, [&](ByteView nalUnit) { return track.nalCodec->isSlice(nalUnit) ? nalUnit.size() : 0; });
  if (largest == nalUnits.end()) return false;
  Bytes longer;
  for (const ByteView& nalUnit : nalUnits) {
    Bytes copy(nalUnit.begin(), nalUnit.end());
    if (&nalUnit == &*largest) copy.resize(copy.size() + 4 * kTailSize, 0xa5);
    appendNalUnit(longer, copy, track.lengthSize);
  }
  const bool canGrow = track.lengthSize == 4;
  return readsToTheEnd(track, sample, withoutPadding(*largest), pixels) &&
         (!canGrow || decodeAlone(track, longer) == pixels);
}

}  // namespace

bool canTellNoise(const CencTrack& track) {
  const AVCodecID codec = track.parameters->codec_id;
  if (av_get_exact_bits_per_sample(codec) > 0) return false;
  bool opens = false;
  bestEffort([&] { opens = openDecoder(*track.parameters, track.timeBase, Faults::Report) != nullptr; });
  return opens;
}

bool isPlausible(const TrackPacket& packet, ByteView plaintext) {
  const CencTrack& track = *packet.format;
  const AVCodecID codec = track.parameters->codec_id;
  // FLAC is judged by its frame sync code, since FFmpeg 5.1 rejects valid 32-bit frames.
  if (codec == AV_CODEC_ID_FLAC)
    return plaintext.size() >= 2 && readBigEndian(plaintext.first(2)) >> 1 == kFlacSync;
  const std::optional<Bytes> pixels = decodeAlone(track, plaintext);
  if (!pixels) return false;
  if (codec == AV_CODEC_ID_HEVC) {
    bool isWhole = false;
    bestEffort([&] { isWhole = hasWholeSlices(track, plaintext, *pixels); });
    return isWhole;
  }
  // These decoders refuse to read past the end, and refuse a header that is noise.
  const std::vector<ByteRange>& ranges = packet.protection->protectedRanges;
  const bool hasTiles = codec == AV_CODEC_ID_VP8 || codec == AV_CODEC_ID_VP9 || codec == AV_CODEC_ID_AV1;
  if (!hasTiles || ranges[0].start == 0) return true;
  const ByteRange largest = std::ranges::max(ranges, {}, &ByteRange::size);
  return readsToTheEnd(track, plaintext, withoutPadding(plaintext.subspan(largest.start, largest.size)),
                       *pixels);
}

// This is RFC 6716, section 3.1.
int64_t opusDurationOf(ByteView packet) {
  if (packet.empty()) return 0;
  const int config = packet[0] >> 3;
  const int64_t frame = config < 12   ? std::array{10000, 20000, 40000, 60000}.at(config % 4)
                        : config < 16 ? 10000 << config % 2
                                      : 2500 << config % 4;
  const int code = packet[0] & 3;
  return frame * (code == 0 ? 1 : code < 3 ? 2 : packet.size() > 1 ? packet[1] & 0x3f : 0);
}

}  // namespace pxc::media
