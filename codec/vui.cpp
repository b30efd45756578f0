#include "codec/vui.h"

#include <array>

namespace pxc {
namespace {

constexpr uint32_t kExtendedSar = 255;

// Table E-1: the sample aspect ratios from aspect_ratio_idc 1.
constexpr std::array<Size, 16> kSampleAspectRatios = {{{1, 1},
                                                       {12, 11},
                                                       {10, 11},
                                                       {16, 11},
                                                       {40, 33},
                                                       {24, 11},
                                                       {20, 11},
                                                       {32, 11},
                                                       {80, 33},
                                                       {18, 11},
                                                       {15, 11},
                                                       {64, 33},
                                                       {160, 99},
                                                       {4, 3},
                                                       {3, 2},
                                                       {2, 1}}};

std::optional<Size> readPixelAspect(NalReader& reader) {
  const uint32_t aspect = reader.readFlag() ? reader.readBits(8) : 0;
  if (aspect >= 1 && aspect <= kSampleAspectRatios.size()) return kSampleAspectRatios.at(aspect - 1);
  if (aspect != kExtendedSar) return std::nullopt;
  const Size given = {reader.readBits(16), reader.readBits(16)};
  return given.width > 0 && given.height > 0 ? std::optional(given) : std::nullopt;
}

ColourTags readVideoSignalType(NalReader& reader) {
  ColourTags colour;
  colour.range = (reader.readBits(4) & 1) != 0 ? ColourTags::Range::Full : ColourTags::Range::Limited;
  if (!reader.readFlag()) return colour;
  for (uint8_t* field : {&colour.primaries, &colour.transfer, &colour.matrix})
    *field = static_cast<uint8_t>(reader.readBits(8));
  return colour;
}

}  // namespace

Vui readVuiStart(NalReader& reader) {
  Vui vui{readPixelAspect(reader)};
  if (reader.readFlag()) reader.readFlag();  // overscan
  if (reader.readFlag()) vui.colour = readVideoSignalType(reader);
  if (reader.readFlag()) {
    vui.chromaLocation = static_cast<uint8_t>(reader.readUe(5));
    reader.readUe(5);
  }
  return vui;
}

}  // namespace pxc
