// All that the vault's operations need of the device. The tests define the same on the host, and so run them
// without a GPU. Every lane of a warp must reach each shuffle, ballot and syncWarp together.
#pragma once

#include "engine/kernels/dialect.h"

#ifdef __CUDACC__
// Long code with many callers is called, so that it fits in the instruction cache. Its arguments go by value,
// and so in registers. It may not shuffle.
#define PXC_CALLED_FN __device__ __noinline__

namespace pxc::kernel {

// The register is read anew each time. Otherwise all that every operation derives from it is hoisted out of
// the resident loop, and the compiler, short of registers, schedules RSA's inner loop at half the speed.
PXC_DEVICE_FN uint laneId() {
  uint lane;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}
// Only the low five bits of `lane` count.
PXC_DEVICE_FN uint shuffle(uint own, uint lane) { return __shfl_sync(~0U, own, lane); }
PXC_DEVICE_FN uint ballot(bool own) { return __ballot_sync(~0U, own); }
PXC_DEVICE_FN void syncWarp() { __syncwarp(); }

// The selector's low three bits choose one of the eight bytes, which becomes the result's low byte.
PXC_DEVICE_FN uint pickByte(uint low, uint high, uint selector) {
  return __byte_perm(low, high, selector & 7);
}
PXC_DEVICE_FN uint joinLowBytes(uint a, uint b, uint c, uint d) {
  return __byte_perm(__byte_perm(a, b, 0x0040), __byte_perm(c, d, 0x0040), 0x5410);
}
// This takes three instructions, where the compiler's own code takes four.
PXC_DEVICE_FN uint64_t lowProduct(uint64_t a, uint64_t b) {
  asm("{ .reg .u32 a0, a1, b0, b1, low, high;"
      "  mov.b64 {a0, a1}, %0; mov.b64 {b0, b1}, %1;"
      "  mul.wide.u32 %0, a0, b0; mov.b64 {low, high}, %0;"
      "  mad.lo.u32 high, a0, b1, high; mad.lo.u32 high, a1, b0, high;"
      "  mov.b64 %0, {low, high}; }"
      : "+l"(a)
      : "l"(b));
  return a;
}
PXC_DEVICE_FN uint64_t highProduct(uint64_t a, uint64_t b) { return __umul64hi(a, b); }
PXC_DEVICE_FN double productTowardZero(double a, double b) { return __dmul_rz(a, b); }
PXC_DEVICE_FN double fmaTowardZero(double a, double b, double c) { return __fma_rz(a, b, c); }
PXC_DEVICE_FN uint64_t bitsOf(double value) { return __double_as_longlong(value); }
PXC_DEVICE_FN double doubleOf(uint64_t bits) { return __longlong_as_double(bits); }

// Adds a product to a sum of three words. It is volatile so that it is never moved into a chain of carries.
PXC_DEVICE_FN void accumulate(uint& low, uint& middle, uint& high, uint a, uint b) {
  asm volatile("mad.lo.cc.u32 %0, %3, %4, %0; madc.hi.cc.u32 %1, %3, %4, %1; addc.u32 %2, %2, 0;"
               : "+r"(low), "+r"(middle), "+r"(high)
               : "r"(a), "r"(b));
}

// These two work from the low words up. There is one carry flag, so only one chain may be in use at a time.
struct CarryChain {
  PXC_DEVICE_FN CarryChain() { asm volatile("{ .reg .u32 none; add.cc.u32 none, 0, 0; }"); }
  PXC_DEVICE_FN uint add(uint a, uint b) {
    asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
  }
};

struct BorrowChain {
  PXC_DEVICE_FN BorrowChain() { asm volatile("{ .reg .u32 none; sub.cc.u32 none, 0, 0; }"); }
  PXC_DEVICE_FN uint subtract(uint a, uint b) {
    asm volatile("subc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
  }
};

// Returns all ones or all zeros. The compiler cannot see which, so it cannot turn the mask into a branch.
PXC_DEVICE_FN uint maskOf(bool condition) {
  uint mask = 0U - condition;
  asm("" : "+r"(mask));
  return mask;
}

// Loads from global memory exactly once. The load is not volatile, since the compiler gives up on a warp's
// convergence after a volatile load in a branch, and adds a slow path for every shuffle. An acquire before
// each task makes the data current.
PXC_DEVICE_FN uvec4 load(const void* address) {
  uvec4 block;
  asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(block.x), "=r"(block.y), "=r"(block.z), "=r"(block.w)
               : "l"(__cvta_generic_to_global(address))
               : "memory");
  return block;
}

PXC_DEVICE_FN void store(void* address, uvec4 block) { *static_cast<uvec4*>(address) = block; }

}  // namespace pxc::kernel
#endif
