#include "media/track_setup.h"

#include <cstring>

#include "frames/message.h"
#include "media/ffmpeg_releases.h"

namespace pxc::media {
namespace {

constexpr int kMaxChannels = 64;
constexpr int kMaxSampleRate = 1 << 22;

int readInt(WireReader& reader) {
  const auto value = reader.number<int32_t>();
  reader.require(value >= 0);
  return value;
}

ColourTags readColourTags(WireReader& reader) {
  const ColourTags tags{reader.number<uint8_t>(), reader.number<uint8_t>(), reader.number<uint8_t>(),
                        static_cast<ColourTags::Range>(reader.number<uint8_t>())};
  reader.require(tags.range <= ColourTags::Range::Full);
  return tags;
}

Appearance appearanceFrom(std::optional<Size> pixelAspect, ColourTags tags, uint8_t orientation) {
  const bool isFull = tags.range == ColourTags::Range::Full;
  return {pixelAspect,
          isSpecifiedMatrix(tags.matrix) ? std::optional(colourOf(tags.matrix, isFull)) : std::nullopt,
          orientation, isFull};
}

}  // namespace

PictureSetup PictureSetup::parse(ByteView setup) {
  WireReader reader(setup, PXC_ERROR_FORMAT, "the picture track's set-up is malformed");
  PictureSetup result{frames::readPicture(reader), {readInt(reader), readInt(reader)}};
  reader.require(result.frameRate.den > 0);
  if (!reader.rest().empty()) {
    if (static_cast<Encoding>(reader.number<uint8_t>()) != Encoding::H264)
      fail(PXC_ERROR_VERSION, "the pictures are coded in a way that this release lacks; upgrade pixelcrypt");
    result.h264 = reader.lengthPrefixed<uint32_t>();
    if (!reader.rest().empty()) result.colourTags = readColourTags(reader);
  }
  result.picture.checkShape();
  return result;
}

Bytes PictureSetup::serialise() const {
  Bytes bytes;
  frames::appendPicture(bytes, picture);
  appendBigEndian(bytes, frameRate.num, 4);
  appendBigEndian(bytes, frameRate.den, 4);
  if (h264) {
    bytes.push_back(static_cast<uint8_t>(Encoding::H264));
    appendLengthPrefixed<uint32_t>(bytes, *h264);
    if (const auto& tags = colourTags)
      append(bytes, Bytes{tags->primaries, tags->transfer, tags->matrix, static_cast<uint8_t>(tags->range)});
  }
  return bytes;
}

// The first release wrote BT.601 also where the source had no tag, so only its other colours count as tags.
ColourTags PictureSetup::sourceTags() const {
  if (colourTags) return *colourTags;
  const ColourTags::Range range =
      isFullRange(picture.colour) ? ColourTags::Range::Full : ColourTags::Range::Limited;
  if (!h264) return {.matrix = kBt601Matrix, .range = range};
  if (picture.colour == Colour::Bt601) return {};
  if (picture.colour == Colour::Jfif) return {.range = range};
  return {.matrix = picture.colour <= Colour::Bt709 ? kBt709Matrix : kBt2020Matrix, .range = range};
}

Appearance PictureSetup::appearanceOf(const Picture& sealed) const {
  if (colourTags || sealed.colour > Colour::Bt601)
    return {sealed.pixelAspect, sealed.colour, sealed.orientation};
  return {sealed.pixelAspect, std::nullopt, sealed.orientation, isFullRange(sealed.colour)};
}

Bytes audioSetup(const AVCodecParameters& parameters) {
  const AVChannelLayout& layout = parameters.ch_layout;
  Bytes bytes;
  appendLengthPrefixed<uint8_t>(bytes, viewOf(avcodec_get_name(parameters.codec_id)));
  for (const int64_t value : std::initializer_list<int64_t>{
           parameters.sample_rate, layout.nb_channels, parameters.bit_rate, parameters.block_align,
           parameters.frame_size, parameters.bits_per_coded_sample, parameters.bits_per_raw_sample,
           parameters.initial_padding}) {
    appendBigEndian(bytes, std::clamp<int64_t>(value, 0, INT32_MAX), 4);
  }
  appendBigEndian(bytes, layout.order == AV_CHANNEL_ORDER_NATIVE ? layout.u.mask : 0, 8);
  appendLengthPrefixed<uint32_t>(bytes,
                                 {parameters.extradata, static_cast<size_t>(parameters.extradata_size)});
  return bytes;
}

CodecParameters parseAudioSetup(ByteView setup) {
  WireReader reader(setup, PXC_ERROR_FORMAT, "the audio track's set-up is malformed");
  const Bytes name = reader.lengthPrefixed<uint8_t>();
  const AVCodecDescriptor* codec =
      avcodec_descriptor_get_by_name(std::string(name.begin(), name.end()).c_str());
  CodecParameters parameters(allocated(avcodec_parameters_alloc()));
  parameters->codec_type = AVMEDIA_TYPE_AUDIO;
  parameters->codec_id = codec != nullptr && codec->type == AVMEDIA_TYPE_AUDIO ? codec->id : AV_CODEC_ID_NONE;
  parameters->sample_rate = readInt(reader);
  const int channels = readInt(reader);
  reader.require(channels > 0 && channels <= kMaxChannels && parameters->sample_rate > 0 &&
                 parameters->sample_rate <= kMaxSampleRate);
  parameters->bit_rate = readInt(reader);
  parameters->block_align = readInt(reader);
  parameters->frame_size = readInt(reader);
  parameters->bits_per_coded_sample = readInt(reader);
  parameters->bits_per_raw_sample = readInt(reader);
  parameters->initial_padding = readInt(reader);
  if (av_channel_layout_from_mask(&parameters->ch_layout, reader.number<uint64_t>()) < 0 ||
      parameters->ch_layout.nb_channels != channels) {
    av_channel_layout_default(&parameters->ch_layout, channels);
  }
  setExtradata(*parameters, reader.lengthPrefixed<uint32_t>());
  return parameters;
}

std::optional<Size> pixelAspectOf(AVRational aspect) {
  av_reduce(&aspect.num, &aspect.den, aspect.num, aspect.den, UINT16_MAX);
  if (aspect.num <= 0 || aspect.den <= 0) return std::nullopt;
  return Size{static_cast<uint32_t>(aspect.num), static_cast<uint32_t>(aspect.den)};
}

Appearance appearanceOf(const AVStream& stream) {
  const uint8_t* matrix = sideDataOf(stream, AV_PKT_DATA_DISPLAYMATRIX);
  return appearanceFrom(pixelAspectOf(stream.sample_aspect_ratio), colourTagsOf(*stream.codecpar),
                        matrix != nullptr ? orientationOf(matrix) : uint8_t{0});
}

// FFmpeg's numbers are H.273's, and its ranges are ours.
ColourTags colourTagsOf(const AVCodecParameters& parameters) {
  const auto known = [](int code) { return code <= UINT8_MAX ? static_cast<uint8_t>(code) : kUnspecified; };
  return {known(parameters.color_primaries), known(parameters.color_trc), known(parameters.color_space),
          static_cast<ColourTags::Range>(std::min(parameters.color_range, AVCOL_RANGE_JPEG))};
}

void setColourTags(AVCodecParameters& parameters, ColourTags tags) {
  const auto known = [](uint8_t code, int count) { return code < count ? code : kUnspecified; };
  parameters.color_primaries = static_cast<AVColorPrimaries>(known(tags.primaries, AVCOL_PRI_NB));
  parameters.color_trc = static_cast<AVColorTransferCharacteristic>(known(tags.transfer, AVCOL_TRC_NB));
  parameters.color_space = static_cast<AVColorSpace>(known(tags.matrix, AVCOL_SPC_NB));
  parameters.color_range = static_cast<AVColorRange>(tags.range);
}

// The matrix takes (x, y) to (x m[0] + y m[3], x m[1] + y m[4]). Other angles go to the nearest quarter turn.
uint8_t orientationOf(const uint8_t* displayMatrix) {
  DisplayMatrix m{};
  std::memcpy(m.data(), displayMatrix, sizeof m);
  const bool transposed = std::abs(int64_t{m[1]}) > std::abs(int64_t{m[0]});
  return static_cast<uint8_t>((transposed ? kTranspose : 0) |
                              (m[transposed ? 3 : 0] < 0 ? kMirrorLeftRight : 0) |
                              (m[transposed ? 1 : 4] < 0 ? kMirrorTopBottom : 0));
}

DisplayMatrix displayMatrixOf(uint8_t orientation) {
  constexpr int32_t kOne = 1 << 16;
  const bool transposed = (orientation & kTranspose) != 0;
  DisplayMatrix m{};
  m[transposed ? 3 : 0] = (orientation & kMirrorLeftRight) != 0 ? -kOne : kOne;
  m[transposed ? 1 : 4] = (orientation & kMirrorTopBottom) != 0 ? -kOne : kOne;
  m[8] = 1 << 30;
  return m;
}

}  // namespace pxc::media
