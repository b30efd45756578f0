// The codec set-up of each kind of track, as the preamble holds it. See docs/format.md.
#pragma once

#include "codec/appearance.h"
#include "frames/preamble.h"
#include "media/contents.h"

namespace pxc::media {

// The values that the source declared. Each message carries its own picture's true values.
struct PictureSetup {
  Picture picture;
  AVRational frameRate;  // 0/1 if unknown
  // Only H.264 in the first version has these: the decoder's configuration, and maybe the source's tags.
  std::optional<Bytes> h264{};
  std::optional<ColourTags> colourTags{};

  static PictureSetup of(const TrackInfo& track);
  static PictureSetup parse(ByteView setup);
  Bytes serialise() const;
  // Returns the colour tags to write in an unpacked copy.
  ColourTags sourceTags() const;
  // Returns the appearance of one of the track's H.264 pictures.
  Appearance appearanceOf(const Picture& sealed) const;
};

Bytes audioSetup(const AVCodecParameters& parameters);
CodecParameters parseAudioSetup(ByteView setup);

// The codec of pictures that are in the `jpeg` encoding.
constexpr std::string_view kJpegCodec = "jpeg";

// Returns what a preamble says of the track in the clear. `isPicture` marks the one that is shown.
frames::Track clearTrackOf(const TrackInfo& track, bool isPicture);
// Returns the name of a picture track's codec, in either version.
std::string pictureCodecOf(const frames::Track& track);
// Describes JPEG pictures, or the first version's H.264.
TrackInfo pictureInfoOf(const PictureSetup& setup, AVRational timeBase);
// A file of the first version has no description, so its set-ups say all that there is.
Contents firstVersionContents(std::span<const frames::Track> tracks);

inline AVRational rationalOf(frames::TimeBase base) {
  return {static_cast<int>(base.numerator), static_cast<int>(base.denominator)};
}
inline AVRational rationalOf(Size aspect) {
  return {static_cast<int>(aspect.width), static_cast<int>(aspect.height)};
}
inline frames::TimeBase timeBaseOf(AVRational base) {
  return {static_cast<uint32_t>(base.num), static_cast<uint32_t>(base.den)};
}

// Returns nothing if the aspect is unspecified. The ratio is reduced to fit in 16 bits.
std::optional<Size> pixelAspectOf(AVRational aspect);
Appearance appearanceOf(const TrackInfo& track);
inline bool isHighDynamicRange(AVColorTransferCharacteristic transfer) {
  return transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_ARIB_STD_B67;
}
// Returns MaxCLL, or else the mastering display's peak, or else 0.
uint16_t peakLuminanceOf(const AVFrame& frame);
ColourTags colourTagsOf(const AVCodecParameters& parameters);
void setColourTags(AVCodecParameters& parameters, ColourTags tags);

// These convert between codec/picture.h's orientations and FFmpeg's display matrices.
using DisplayMatrix = std::array<int32_t, 9>;
uint8_t orientationOf(const uint8_t* displayMatrix);
// Replaces the track's display matrix, unless it already gives that orientation.
void setOrientation(TrackInfo& track, uint8_t orientation);

}  // namespace pxc::media
