// A warp's shared memory.
#pragma once

#include "engine/kernels/dialect.h"

namespace pxc::cuda::vault {

constexpr uint32_t kRows = 8;
constexpr uint32_t kRowBlocks = 32;
constexpr uint32_t kRowSize = 16 * kRowBlocks;

// Only ever holds the caller's text and its results. The spare block keeps the rows in different banks.
struct alignas(16) TextRows {
  uint32_t words[kRows][kRowBlocks + 1][4];
};

}  // namespace pxc::cuda::vault
