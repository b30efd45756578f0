// How containers divide H.264 into its network abstraction layer units.
#pragma once

#include "codec/h264/syntax.h"

namespace pxc::h264 {

constexpr uint32_t kSpsUnit = 7;
constexpr uint32_t kPpsUnit = 8;
constexpr uint32_t kMaxParameterSetSize = 4 * kKiB;
constexpr std::array<uint8_t, 3> kStartCode = {0, 0, 1};

inline uint32_t typeOf(ByteView unit) { return unit[0] & 31U; }
inline bool isSlice(ByteView unit) { return typeOf(unit) == kSliceUnit || typeOf(unit) == kIdrUnit; }
inline bool isParameterSet(ByteView unit) { return typeOf(unit) == kSpsUnit || typeOf(unit) == kPpsUnit; }

// The units of a sample, none of them empty. Each is behind its length, or a start code if `lengthSize` is 0.
std::vector<ByteView> unitsIn(ByteView sample, uint32_t lengthSize);
void appendUnit(Bytes& sample, ByteView unit, uint32_t lengthSize);

// A track's set-up: an AVCDecoderConfigurationRecord (ISO/IEC 14496-15), or units behind start codes.
struct Config {
  uint32_t lengthSize = 4;
  std::vector<Bytes> parameterSets{};

  static Config parse(ByteView bytes);
  // As a record.
  Bytes serialise() const;
};

}  // namespace pxc::h264
