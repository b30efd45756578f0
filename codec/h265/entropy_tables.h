#pragma once

#include "codec/h265/syntax.h"

namespace pxc::h265 {

// Returns the tables of an I slice, laid out as codec/h265/kernels/slice_records.inc describes.
std::span<const uint32_t> entropyTables();
SliceDataParams dataParamsOf(const Sps& sps, const Pps& pps);

}  // namespace pxc::h265
