// Multiplication in GHASH's field: by the GPU's carry-less multiply where the compiler has it, which is from
// CUDA 13.3 and sm_80, and otherwise by gf128.inc.
//
// Layout: as gf128.inc. Bound: twelve carry-less multiplies, of which a multiprocessor does one warp's a
// clock. Timing: no table and no branch.
#pragma once

#include "engine/kernels/dialect.h"

namespace pxc::cuda {

using namespace kernel;

constexpr bool kCompilerHasCarryless = __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1303;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
constexpr bool kCarryless = kCompilerHasCarryless;
#else
constexpr bool kCarryless = false;
#endif

namespace by_integers {
#include "engine/kernels/gf128.inc"
}
using by_integers::swapWords;

namespace carryless {

// Each adds one half of the 128-bit product to `sum`.
PXC_DEVICE_FN uint64_t plusLow(uint64_t sum, uint64_t a, uint64_t b) {
  if constexpr (kCarryless) asm("clmad.lo.u64 %0, %1, %2, %0;" : "+l"(sum) : "l"(a), "l"(b));
  return sum;
}

PXC_DEVICE_FN uint64_t plusHigh(uint64_t sum, uint64_t a, uint64_t b) {
  if constexpr (kCarryless) asm("clmad.hi.u64 %0, %1, %2, %0;" : "+l"(sum) : "l"(a), "l"(b));
  return sum;
}

PXC_DEVICE_FN uint64_t joined(uint high, uint low) { return uint64_t{high} << 32 | low; }

// What depends on `b` alone is hoisted out of a loop.
PXC_DEVICE_FN uvec4 fieldProduct(uvec4 a, uvec4 b) {
  // The field's polynomial, bit-reversed, between its first term and its last.
  constexpr uint kPolynomial = 0xc2000000U;
  // The product of two bit-reversed numbers comes out one place to the right, so b moves to the left.
  const uint overflow = b.x >> 31;
  b = by_integers::shiftLeftOne(b, 0) ^ uvec4(overflow * kPolynomial, 0, 0, overflow);

  const uint64_t a1 = joined(a.x, a.y), a0 = joined(a.z, a.w);
  const uint64_t b1 = joined(b.x, b.y), b0 = joined(b.z, b.w);
  const uint64_t fold = joined(kPolynomial, 0);
  // The product's four words, from the lowest. Each of the first two is folded into the two above it.
  const uint64_t p0 = plusLow(0, a0, b0);
  const uint64_t p1 = plusLow(plusLow(plusLow(plusHigh(0, a0, b0), a0, b1), a1, b0), p0, fold);
  const uint64_t crossHigh = plusHigh(plusHigh(p0, a0, b1), a1, b0);
  const uint64_t p2 = plusLow(plusHigh(plusLow(crossHigh, a1, b1), p0, fold), p1, fold);
  const uint64_t p3 = plusHigh(plusHigh(p1, a1, b1), p1, fold);
  return uvec4(p3 >> 32, p3, p2 >> 32, p2);
}

}  // namespace carryless

PXC_DEVICE_FN uvec4 fieldProduct(uvec4 a, uvec4 b) {
  return kCarryless ? carryless::fieldProduct(a, b) : by_integers::fieldProduct(a, b);
}

}  // namespace pxc::cuda
