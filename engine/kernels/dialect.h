// The few GLSL types and functions that the .inc files here use, so that they also compile as C++ and CUDA.
// shaders/dialect.glsl is the other half.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define PXC_FN __host__ __device__ __forceinline__
#define PXC_DEVICE_FN __device__ __forceinline__
#define PXC_UNROLL _Pragma("unroll")
#define PXC_ROLLED _Pragma("unroll 1")
#else
#define PXC_FN inline
#define PXC_DEVICE_FN inline
#define PXC_UNROLL
#define PXC_ROLLED
#endif

#define PXC_OVER_HALVES PXC_UNROLL
#define PXC_INOUT(Type) Type&

namespace pxc::kernel {

using uint = uint32_t;

struct uvec2 {
  uint x, y;
  PXC_FN uvec2(uint first, uint second) : x(first), y(second) {}
};

struct alignas(16) uvec4 {
  uint x, y, z, w;
  uvec4() = default;
  PXC_FN explicit uvec4(uint all) : x(all), y(all), z(all), w(all) {}
  PXC_FN uvec4(uint first, uint second, uint third, uint fourth) : x(first), y(second), z(third), w(fourth) {}
};

PXC_FN uvec2 operator^(uvec2 a, uvec2 b) { return {a.x ^ b.x, a.y ^ b.y}; }
PXC_FN uvec4 operator^(uvec4 a, uvec4 b) { return {a.x ^ b.x, a.y ^ b.y, a.z ^ b.z, a.w ^ b.w}; }
PXC_FN uvec4 operator&(uvec4 a, uvec4 b) { return {a.x & b.x, a.y & b.y, a.z & b.z, a.w & b.w}; }

PXC_FN uvec4 operator+(uvec4 a, uvec4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }

PXC_FN uint rotateRight(uint word, uint bits) { return word >> bits | word << (32U - bits); }

#ifdef __CUDACC__
PXC_DEVICE_FN uint swapBytes(uint word) { return __byte_perm(word, 0, 0x0123); }

// A sum of products, for poly1305.inc.
using Wide = uint64_t;
PXC_DEVICE_FN Wide wideOf(uint value) { return value; }
// Only this form stays one instruction. From C++ or mad.wide, the assembler makes a product and an addition.
PXC_DEVICE_FN Wide plusProduct(Wide sum, uint a, uint b) {
  asm("{ .reg .u32 low, high; mov.b64 {low, high}, %0; mad.lo.cc.u32 low, %1, %2, low;"
      "madc.hi.u32 high, %1, %2, high; mov.b64 %0, {low, high}; }"
      : "+l"(sum)
      : "r"(a), "r"(b));
  return sum;
}
PXC_DEVICE_FN Wide shiftedRight(Wide value, uint bits) { return value >> bits; }
PXC_DEVICE_FN uint wordAt(Wide value, uint bit) { return static_cast<uint>(value >> bit); }

// The high word, then the low.
PXC_DEVICE_FN uvec2 wideProduct(uint a, uint b) {
  const uint64_t product = uint64_t{a} * b;
  return {static_cast<uint>(product >> 32), static_cast<uint>(product)};
}

PXC_DEVICE_FN uint uaddCarry(uint a, uint b, uint& carry) {
  const uint64_t sum = uint64_t{a} + b;
  carry = static_cast<uint>(sum >> 32);
  return static_cast<uint>(sum);
}

PXC_DEVICE_FN uint usubBorrow(uint a, uint b, uint& borrow) {
  const uint64_t difference = uint64_t{a} - b;
  borrow = static_cast<uint>(difference >> 63);
  return static_cast<uint>(difference);
}
#endif

#include "engine/kernels/records.inc"

}  // namespace pxc::kernel
