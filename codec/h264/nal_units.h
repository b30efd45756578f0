// How containers divide H.264 into NAL units.
#pragma once

#include "codec/h264/syntax.h"

namespace pxc::h264 {

constexpr uint32_t kNalSps = 7;
constexpr uint32_t kNalPps = 8;
constexpr uint32_t kMaxParameterSetSize = 4 * kKiB;
constexpr std::array<uint8_t, 3> kStartCode = {0, 0, 1};

inline uint32_t nalTypeOf(ByteView nalUnit) { return nalUnit[0] & 31U; }
inline bool isSlice(ByteView nalUnit) {
  return nalTypeOf(nalUnit) == kNalSlice || nalTypeOf(nalUnit) == kNalIdrSlice;
}
inline bool isParameterSet(ByteView nalUnit) {
  return nalTypeOf(nalUnit) == kNalSps || nalTypeOf(nalUnit) == kNalPps;
}

// Returns a sample's non-empty NAL units. Each has a length prefix, or a start code if `lengthSize` is 0.
std::vector<ByteView> nalUnitsIn(ByteView sample, uint32_t lengthSize);
void appendNalUnit(Bytes& sample, ByteView nalUnit, uint32_t lengthSize);

// A track's decoder configuration: an AVCDecoderConfigurationRecord (ISO/IEC 14496-15), or Annex B NAL units.
struct Config {
  uint32_t lengthSize = 4;
  std::vector<Bytes> parameterSets{};

  static Config parse(ByteView bytes);
  // Returns an AVCDecoderConfigurationRecord.
  Bytes serialise() const;
};

}  // namespace pxc::h264
