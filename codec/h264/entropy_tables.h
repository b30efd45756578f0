#pragma once

#include "codec/h264/syntax.h"

namespace pxc::h264 {

// Returns the CABAC and CAVLC tables, laid out as codec/h264/kernels/slice_records.inc describes.
std::span<const uint32_t> entropyTables();

// `endMbAddr` is the first macroblock after the slice.
inline SliceDataRules dataRulesOf(const Sps& sps, const Pps& pps, uint32_t endMbAddr) {
  return {sps.macroblocks.width,
          endMbAddr,
          pps.usesCabac ? 1U : 0U,
          26 + pps.quantiserOffset,
          pps.controlsDeblocking ? 1U : 0U,
          pps.transforms8x8 ? 1U : 0U,
          kMaxCheckSteps};
}

}  // namespace pxc::h264
