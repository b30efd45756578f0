#include "media/track_setup.h"

#include <cstring>

#include "frames/message.h"

extern "C" {
#include <libavutil/mastering_display_metadata.h>
}

namespace pxc::media {
namespace {

constexpr int kMaxChannels = 64;
constexpr int kMaxSampleRate = 1 << 22;

bool isPlayable(int sampleRate, int channels) {
  return channels > 0 && channels <= kMaxChannels && sampleRate > 0 && sampleRate <= kMaxSampleRate;
}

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

uint16_t peakLuminanceFrom(const uint8_t* lightLevel, const uint8_t* masteringDisplay) {
  AVContentLightMetadata light{};
  AVMasteringDisplayMetadata display{};
  if (lightLevel != nullptr) std::memcpy(&light, lightLevel, sizeof light);
  if (masteringDisplay != nullptr) std::memcpy(&display, masteringDisplay, sizeof display);
  const AVRational mastered = display.max_luminance;
  const int64_t peak = light.MaxCLL > 0 || display.has_luminance == 0 || mastered.den <= 0
                           ? int64_t{light.MaxCLL}
                           : mastered.num / mastered.den;
  return static_cast<uint16_t>(std::clamp<int64_t>(peak, 0, UINT16_MAX));
}

frames::TrackKind kindOf(const AVCodecParameters& parameters) {
  if (parameters.codec_type == AVMEDIA_TYPE_VIDEO) return frames::TrackKind::Video;
  if (parameters.codec_type == AVMEDIA_TYPE_SUBTITLE) return frames::TrackKind::Subtitle;
  return parameters.codec_type == AVMEDIA_TYPE_AUDIO &&
                 isPlayable(parameters.sample_rate, parameters.ch_layout.nb_channels)
             ? frames::TrackKind::Audio
             : frames::TrackKind::Data;
}

}  // namespace

PictureSetup PictureSetup::of(const TrackInfo& track) {
  const AVCodecParameters& parameters = *track.parameters;
  const Size size = sizeOf(parameters.width, parameters.height);
  return {media::appearanceOf(track).pictureOf(
              {.croppedSize = size, .pixelAspect = pixelAspectOf(parameters.sample_aspect_ratio)}),
          track.frameRate};
}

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
  // The codec's own data may hold tags, so it goes in the description.
  appendLengthPrefixed<uint32_t>(bytes, {});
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
  reader.require(isPlayable(parameters->sample_rate, channels));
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

frames::Track clearTrackOf(const TrackInfo& track, bool isPicture) {
  frames::Track clear{isPicture ? frames::TrackKind::Picture : kindOf(*track.parameters),
                      timeBaseOf(track.timeBase),
                      {},
                      track.codecName(),
                      track.tags.find("language").substr(0, UINT8_MAX)};
  if (isPicture) clear.setup = PictureSetup::of(track).serialise();
  if (clear.kind == frames::TrackKind::Audio) clear.setup = audioSetup(*track.parameters);
  return clear;
}

std::string pictureCodecOf(const frames::Track& track) {
  if (!track.codec.empty()) return track.codec;
  return PictureSetup::parse(track.setup).h264 ? "h264" : std::string(kJpegCodec);
}

TrackInfo pictureInfoOf(const PictureSetup& setup, AVRational timeBase) {
  TrackInfo info{CodecParameters(allocated(avcodec_parameters_alloc())), timeBase, setup.frameRate,
                 rationalOf(setup.picture.pixelAspect)};
  AVCodecParameters& parameters = *info.parameters;
  parameters.codec_type = AVMEDIA_TYPE_VIDEO;
  parameters.codec_id = setup.h264 ? AV_CODEC_ID_H264 : AV_CODEC_ID_MJPEG;
  parameters.width = static_cast<int>(setup.picture.size.width);
  parameters.height = static_cast<int>(setup.picture.size.height);
  parameters.sample_aspect_ratio = info.pixelAspect;
  setColourTags(parameters, setup.sourceTags());
  if (setup.h264) setExtradata(parameters, *setup.h264);
  setOrientation(info, setup.picture.orientation);
  return info;
}

Contents firstVersionContents(std::span<const frames::Track> tracks) {
  Contents contents;
  for (const frames::Track& track : tracks) {
    TrackInfo& info = contents.tracks.emplace_back(
        track.kind == frames::TrackKind::Audio
            ? TrackInfo{parseAudioSetup(track.setup), rationalOf(track.timeBase)}
            : pictureInfoOf(PictureSetup::parse(track.setup), rationalOf(track.timeBase)));
    info.disposition = AV_DISPOSITION_DEFAULT;
    info.sourceIndex = contents.tracks.size() - 1;
  }
  return contents;
}

std::optional<Size> pixelAspectOf(AVRational aspect) {
  av_reduce(&aspect.num, &aspect.den, aspect.num, aspect.den, UINT16_MAX);
  if (aspect.num <= 0 || aspect.den <= 0) return std::nullopt;
  return Size{static_cast<uint32_t>(aspect.num), static_cast<uint32_t>(aspect.den)};
}

Appearance appearanceOf(const TrackInfo& track) {
  const ColourTags tags = colourTagsOf(*track.parameters);
  const bool isFull = tags.range == ColourTags::Range::Full;
  const uint8_t* matrix = track.findSideData(AV_PKT_DATA_DISPLAYMATRIX, sizeof(DisplayMatrix));
  const uint16_t containerPeak = peakLuminanceFrom(
      track.findSideData(AV_PKT_DATA_CONTENT_LIGHT_LEVEL, sizeof(AVContentLightMetadata)),
      track.findSideData(AV_PKT_DATA_MASTERING_DISPLAY_METADATA, sizeof(AVMasteringDisplayMetadata)));
  return {
      .pixelAspect = pixelAspectOf(track.pixelAspect),
      .colour = isSpecifiedMatrix(tags.matrix) ? std::optional(colourOf(tags.matrix, isFull)) : std::nullopt,
      .orientation = matrix != nullptr ? orientationOf(matrix) : uint8_t{0},
      .isFullRange = isFull,
      .primaries = tags.primaries,
      .transfer = tags.transfer,
      .peakLuminance = track.peakLuminance > 0 ? track.peakLuminance : containerPeak};
}

uint16_t peakLuminanceOf(const AVFrame& frame) {
  const auto find = [&](AVFrameSideDataType type) {
    const AVFrameSideData* found = av_frame_get_side_data(&frame, type);
    return found != nullptr ? found->data : nullptr;
  };
  return peakLuminanceFrom(find(AV_FRAME_DATA_CONTENT_LIGHT_LEVEL),
                           find(AV_FRAME_DATA_MASTERING_DISPLAY_METADATA));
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

void setOrientation(TrackInfo& track, uint8_t orientation) {
  if (appearanceOf(track).orientation == orientation) return;
  constexpr int32_t kOne = 1 << 16;
  const bool transposed = (orientation & kTranspose) != 0;
  DisplayMatrix m{};
  m[transposed ? 3 : 0] = (orientation & kMirrorLeftRight) != 0 ? -kOne : kOne;
  m[transposed ? 1 : 4] = (orientation & kMirrorTopBottom) != 0 ? -kOne : kOne;
  m[8] = 1 << 30;
  const ByteView bytes = viewOf(m.data(), sizeof m);
  std::erase_if(track.sideData, [](const SideData& data) { return data.type == AV_PKT_DATA_DISPLAYMATRIX; });
  track.sideData.push_back({AV_PKT_DATA_DISPLAYMATRIX, {bytes.begin(), bytes.end()}});
}

}  // namespace pxc::media
