// The codec set-up of each kind of track, as the preamble holds it. See docs/format.md.
#pragma once

#include "codec/colour_tags.h"
#include "codec/h264/decoding.h"
#include "codec/picture.h"
#include "frames/preamble.h"
#include "media/ffmpeg.h"

namespace pxc::media {

// The values that the source declared. Each message carries its own picture's true values.
struct PictureSetup {
  Picture picture;
  AVRational frameRate;                    // 0/1 if unknown
  std::optional<Bytes> h264{};             // the decoder's configuration record; none for JPEG
  std::optional<ColourTags> colourTags{};  // the source's, for H.264; the first release left them out

  static PictureSetup parse(ByteView setup);
  Bytes serialise() const;
  // Returns the colour tags to write in an unpacked copy.
  ColourTags sourceTags() const;
  // Returns the appearance of one of the track's H.264 pictures.
  Appearance appearanceOf(const Picture& sealed) const;
};

Bytes audioSetup(const AVCodecParameters& parameters);
CodecParameters parseAudioSetup(ByteView setup);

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
Appearance appearanceOf(const AVStream& stream);
ColourTags colourTagsOf(const AVCodecParameters& parameters);
void setColourTags(AVCodecParameters& parameters, ColourTags tags);

// These convert between codec/picture.h's orientations and FFmpeg's display matrices.
using DisplayMatrix = std::array<int32_t, 9>;
uint8_t orientationOf(const uint8_t* displayMatrix);
DisplayMatrix displayMatrixOf(uint8_t orientation);

}  // namespace pxc::media
