// vault/engine/cuda/intrinsics.cuh on the host. A warp is 32 fibres, which take turns from one shuffle to the
// next.
#pragma once

#include <bit>
#include <cmath>
#include <cstring>
#include <functional>

#include "engine/kernels/dialect.h"

namespace pxc::test {

// Runs the function in every lane. Throws if the lanes do not shuffle equally often.
void runWarp(const std::function<void()>& lane);

// Flips a bit of the nth product of limbs or words from now, in whichever lane does it. Zero is never.
inline uint64_t multipliesUntilFault = 0;
// If it is set, this happens then instead.
inline std::function<void()> otherFault;

}  // namespace pxc::test

#define PXC_CALLED_FN inline

namespace pxc::kernel {

uint laneId();
uint shuffle(uint own, uint lane);
uint ballot(bool own);
inline void syncWarp() { ballot(true); }

inline uint swapBytes(uint word) { return __builtin_bswap32(word); }
using Wide = uint64_t;
inline Wide wideOf(uint value) { return value; }
inline Wide plusProduct(Wide sum, uint a, uint b) { return sum + uint64_t{a} * b; }
inline Wide shiftedRight(Wide value, uint bits) { return value >> bits; }
inline uint wordAt(Wide value, uint bit) { return static_cast<uint>(value >> bit); }

inline uint pickByte(uint low, uint high, uint selector) {
  return (selector % 8 < 4 ? low : high) >> selector % 4 * 8;
}
inline uint joinLowBytes(uint a, uint b, uint c, uint d) {
  return (a & 255) | (b & 255) << 8 | (c & 255) << 16 | d << 24;
}
__extension__ using DoubleWide = unsigned __int128;
inline uint64_t lowProduct(uint64_t a, uint64_t b) { return a * b; }
inline uint injectedFault() {
  if (test::multipliesUntilFault == 0 || --test::multipliesUntilFault != 0) return 0;
  if (!test::otherFault) return 4;
  test::otherFault();
  return 0;
}
inline uint64_t highProduct(uint64_t a, uint64_t b) {
  return static_cast<uint64_t>(DoubleWide{a} * b >> 64) ^ injectedFault();
}
inline void accumulate(uint& low, uint& middle, uint& high, uint a, uint b) {
  const uint64_t product = uint64_t{a} * b ^ injectedFault();
  const uint64_t sum = (uint64_t{middle} << 32 | low) + product;
  low = static_cast<uint>(sum);
  middle = static_cast<uint>(sum >> 32);
  high += sum < product ? 1 : 0;
}
inline uvec2 wideProduct(uint a, uint b) { return {static_cast<uint>(uint64_t{a} * b >> 32), a * b}; }
inline uint uaddCarry(uint a, uint b, uint& carry) {
  carry = a + b < a ? 1 : 0;
  return a + b;
}
inline uint usubBorrow(uint a, uint b, uint& borrow) {
  borrow = a < b ? 1 : 0;
  return a - b;
}

struct CarryChain {
  uint64_t sum = 0;
  uint add(uint a, uint b) { return static_cast<uint>(sum = (sum >> 32) + a + b); }
};
struct BorrowChain {
  uint64_t difference = 0;
  uint subtract(uint a, uint b) {
    return static_cast<uint>(difference = uint64_t{a} - b - (difference >> 63));
  }
};

inline uint64_t bitsOf(double value) { return std::bit_cast<uint64_t>(value); }
inline double doubleOf(uint64_t bits) { return std::bit_cast<double>(bits); }
// runWarp sets the rounding.
inline double productTowardZero(double a, double b) { return a * b; }
inline double fmaTowardZero(double a, double b, double c) { return std::fma(a, b, c); }
inline uint maskOf(bool condition) { return condition ? ~0U : 0U; }

inline uvec4 load(const void* address) {
  uvec4 block;
  std::memcpy(&block, address, sizeof block);
  return block;
}
inline void store(void* address, uvec4 block) { std::memcpy(address, &block, sizeof block); }

}  // namespace pxc::kernel
