#include "codec/sei.h"

#include <algorithm>

#include "codec/nal_reader.h"

namespace pxc {
namespace {

constexpr uint32_t kMasteringDisplayColourVolume = 137;
constexpr uint32_t kContentLightLevelInfo = 144;
// The mastering display's primaries and white point come before its luminance, which is in 0.0001 cd/m2.
constexpr size_t kMaxLuminanceAt = 16;
constexpr uint32_t kUnitsPerNit = 10000;

struct LightLevels {
  uint64_t content = 0;
  uint64_t display = 0;
};

// Reads a payload's type or size.
uint64_t readSeiNumber(NalReader& reader) {
  uint64_t sum = 0;
  for (uint32_t byte = 255; byte == 255; sum += byte) byte = reader.readBits(8);
  return sum;
}

void readMessages(NalReader reader, LightLevels& levels) {
  while (reader.isReadOk()) {
    const uint64_t type = readSeiNumber(reader);
    Bytes payload;
    for (uint64_t left = readSeiNumber(reader); left > 0 && reader.isReadOk(); --left)
      payload.push_back(static_cast<uint8_t>(reader.readBits(8)));
    if (!reader.isReadOk()) return;
    if (type == kContentLightLevelInfo && payload.size() >= 4)
      levels.content = readBigEndian(ByteView(payload).first(2));
    if (type == kMasteringDisplayColourVolume && payload.size() >= kMaxLuminanceAt + 8)
      levels.display = readBigEndian(ByteView(payload).subspan(kMaxLuminanceAt, 4)) / kUnitsPerNit;
  }
}

}  // namespace

std::optional<uint16_t> peakLuminanceIn(const NalCodec& codec, std::span<const ByteView> nalUnits) {
  LightLevels levels;
  for (const ByteView nalUnit : nalUnits) {
    if (nalUnit.size() > codec.nalHeaderSize && codec.isSei(nalUnit))
      readMessages(NalReader(nalUnit.subspan(codec.nalHeaderSize)), levels);
  }
  const uint64_t peak = levels.content != 0 ? levels.content : levels.display;
  if (peak == 0) return std::nullopt;
  return static_cast<uint16_t>(std::min<uint64_t>(peak, UINT16_MAX));
}

}  // namespace pxc
