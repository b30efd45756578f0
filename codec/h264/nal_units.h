// How containers divide H.264 into NAL units.
#pragma once

#include "codec/h264/syntax.h"
#include "codec/nal_codec.h"

namespace pxc::h264 {

constexpr uint32_t kNalSei = 6;
constexpr uint32_t kNalSps = 7;
constexpr uint32_t kNalPps = 8;

inline uint32_t nalTypeOf(ByteView nalUnit) { return nalUnit[0] & 31U; }
inline bool isSlice(ByteView nalUnit) {
  return nalTypeOf(nalUnit) == kNalSlice || nalTypeOf(nalUnit) == kNalIdrSlice;
}
inline bool isParameterSet(ByteView nalUnit) {
  return nalTypeOf(nalUnit) == kNalSps || nalTypeOf(nalUnit) == kNalPps;
}
inline bool isSei(ByteView nalUnit) { return nalTypeOf(nalUnit) == kNalSei; }

// The record is an AVCDecoderConfigurationRecord.
DecoderConfig parseConfig(ByteView bytes);
Bytes serialiseConfig(const DecoderConfig& config);

}  // namespace pxc::h264
