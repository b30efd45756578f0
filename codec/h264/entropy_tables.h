#pragma once

#include "codec/h264/syntax.h"

namespace pxc::h264 {

// Returns the CABAC and CAVLC tables, laid out as codec/h264/kernels/slice_records.inc describes.
std::span<const uint32_t> entropyTables();

// `endMbAddr` is the first macroblock after the slice.
inline SliceDataParams dataParamsOf(const Sps& sps, const Pps& pps, uint32_t endMbAddr) {
  return {sps.sizeInMbs.width,
          endMbAddr,
          pps.entropy_coding_mode_flag ? 1U : 0U,
          26 + pps.pic_init_qp_minus26,
          pps.deblocking_filter_control_present_flag ? 1U : 0U,
          pps.transform_8x8_mode_flag ? 1U : 0U,
          kMaxCheckSteps};
}

}  // namespace pxc::h264
