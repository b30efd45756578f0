// The parts of H.265's syntax that more than one test writes.
#pragma once

#include "codec/h265/nal_units.h"
#include "codec/nal_writer.h"

namespace pxc::test {

inline NalWriter h265NalUnit(uint32_t type, uint32_t temporalId = 0) {
  return NalWriter().bits(7, type).bits(6, 0).bits(3, temporalId + 1);
}

// Writes profile_tier_level() at level 4, with a profile and a level for each lower sub-layer.
inline void writeProfileTierLevel(NalWriter& out, uint32_t profile, uint32_t subLayersMinus1) {
  const auto writeOne = [&] {
    out.bits(8, profile).bits(32, 1U << (31 - profile)).bits(48, 0x900000000000).bits(8, 120);
  };
  writeOne();
  for (uint32_t i = 0; i < 8 && subLayersMinus1 > 0; ++i) out.bits(2, i < subLayersMinus1 ? 3 : 0);
  for (uint32_t i = 0; i < subLayersMinus1; ++i) writeOne();
}

inline Bytes h265Vps(uint32_t id, uint32_t subLayersMinus1) {
  NalWriter vps = h265NalUnit(h265::kNalVps);
  vps.bits(4, id).bits(8, 0xc0).bits(3, subLayersMinus1).flag(true).bits(16, 0xffff);
  writeProfileTierLevel(vps, 1, subLayersMinus1);
  return vps.flag(false).ue(15).ue(15).ue(0).bits(6, 0).ue(0).flag(false).flag(false).finish();
}

}  // namespace pxc::test
