// The kinds of H.265 NAL unit, and how containers configure a decoder. Only the base layer counts.
#pragma once

#include "codec/h265/syntax.h"
#include "codec/nal_codec.h"

namespace pxc::h265 {

constexpr uint32_t kNalHeaderSize = 2;

constexpr uint32_t kNalRadlN = 6;
constexpr uint32_t kNalRaslN = 8;
constexpr uint32_t kNalRaslR = 9;
constexpr uint32_t kNalVps = 32;
constexpr uint32_t kNalSps = 33;
constexpr uint32_t kNalPps = 34;
constexpr uint32_t kNalEndOfSequence = 36;
constexpr uint32_t kNalEndOfBitstream = 37;
constexpr uint32_t kNalPrefixSei = 39;

inline uint32_t nalTypeOf(ByteView nalUnit) { return nalUnit[0] >> 1 & 63U; }
// nuh_layer_id ends in the second byte.
inline bool isBaseLayerOfType(ByteView nalUnit, uint32_t first, uint32_t last) {
  return nalTypeOf(nalUnit) >= first && nalTypeOf(nalUnit) <= last && (nalUnit[0] & 1) == 0 &&
         (nalUnit.size() < kNalHeaderSize || nalUnit[1] >> 3 == 0);
}
inline bool isIrap(ByteView nalUnit) { return isBaseLayerOfType(nalUnit, kNalBlaWLp, kNalCra); }
inline bool isSlice(ByteView nalUnit) { return isBaseLayerOfType(nalUnit, 0, kNalRaslR) || isIrap(nalUnit); }
inline bool isParameterSet(ByteView nalUnit) { return isBaseLayerOfType(nalUnit, kNalVps, kNalPps); }
inline bool isSei(ByteView nalUnit) { return isBaseLayerOfType(nalUnit, kNalPrefixSei, kNalPrefixSei); }
inline bool endsSequence(ByteView nalUnit) {
  return isBaseLayerOfType(nalUnit, kNalEndOfSequence, kNalEndOfBitstream);
}

// The record is an HEVCDecoderConfigurationRecord.
DecoderConfig parseConfig(ByteView bytes);
Bytes serialiseConfig(const DecoderConfig& config);

}  // namespace pxc::h265
