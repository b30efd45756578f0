// The shader's check of an IRAP picture's syntax, compiled for the host, where sanitizers can watch its
// indices.
#pragma once

#include "codec/h265/entropy_tables.h"
#include "codec/h265/header_reader.h"

namespace pxc::h265 {

struct HostIrapChecker : HeaderReader {
  SliceDataParams dataParams;
  std::span<const uint32_t> entropyTables = h265::entropyTables();
  std::array<uint, kContextCount> contexts{};
  std::array<uint, kContextCount> savedContexts{};
  std::array<uint, kMaxCbColumns> depthsAbove{};
  std::array<uint, kMaxPbsInCtbSide> depthsLeft{};
  std::array<uint, kMaxPbsInCtbSide> modesAbove{};
  std::array<uint, kMaxPbsInCtbSide> modesLeft{};
#include "codec/kernels/cabac.inc"
//
#include "codec/h265/kernels/residual.inc"
//
#include "codec/h265/kernels/coding_tree.inc"
#include "codec/h265/kernels/slice_data.inc"
};

}  // namespace pxc::h265
