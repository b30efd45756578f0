// The layout and the colour of a decoded picture, whatever its codec.
#pragma once

#include <optional>

#include "codec/colour_tags.h"

namespace pxc {

// The values are those of chroma_format_idc.
enum class ChromaFormat : uint8_t { Yuv420 = 1, Yuv422, Yuv444 };

struct Sampling {
  uint8_t bitDepth = 0;
  ChromaFormat chroma{};

  bool operator==(const Sampling&) const = default;
  constexpr uint32_t bytesPerSample() const { return static_cast<uint32_t>(divideUp(bitDepth, 8)); }
};

constexpr Sampling kNv12 = {8, ChromaFormat::Yuv420};
// Each sample is in the high bits of a little-endian 16-bit word.
constexpr Sampling kP010 = {10, ChromaFormat::Yuv420};

// In memory, a picture is a plane of luma and then a plane of Cb and Cr in pairs, with no gaps between rows.
struct PictureFormat {
  Size codedSize{};
  Point cropOrigin{};
  Size croppedSize{};
  Sampling sampling{};
  ColourTags colour{};
  std::optional<Size> pixelAspect{};
  uint8_t chromaLocation = 0;  // H.273's Chroma420SampleLocType

  Size chromaSize() const;
  uint64_t lumaBytes() const;
  uint64_t totalBytes() const;
  // Returns nothing if the tags leave the matrix to the container.
  std::optional<Colour> statedColour() const;
};

}  // namespace pxc
