// Multiplication by one fixed element of GHASH's field, by table lookups that are free of bank conflicts.
//
// Layout: 256 bytes for each byte value, holding its 16-byte product at each of the block's 16 positions.
// Shared memory serves 16-byte reads to eight lanes at a time. Those eight visit the positions in different
// orders (step XOR lane), so at each step they are in eight different groups of banks.
// Bound: 16 lookups of four clocks each.
// Timing: the banks depend only on the step and the lane.
#pragma once

#include "cuda/messages.cuh"

namespace pxc::cuda {

class LaneGhash {
 public:
  static constexpr uint kSharedSize = 256 * 256;

  // Every thread of the block takes part. Synchronise before the first product.
  PXC_DEVICE_FN LaneGhash(uint8_t* shared, uvec4 factor)
      : shared_(shared), swapsWords_((threadIdx.x & 4) != 0) {
    PXC_ROLLED
    for (uint i = threadIdx.x; i < kSharedSize / sizeof(uvec4); i += blockDim.x) {
      const uint word = i % 16 / 4;
      const uint value = i / 16 << (8 * (i % 4));
      const uvec4 block(word == 0 ? value : 0, word == 1 ? value : 0, word == 2 ? value : 0,
                        word == 3 ? value : 0);
      reinterpret_cast<uvec4*>(shared)[i] = swapWords(fieldProduct(swapWords(block), factor));
    }
    offsets_[0] = 0x30201000U ^ (threadIdx.x % 8 * 0x10101010U);
    offsets_[1] = offsets_[0] ^ 0x40404040U;
    // Byte 0 from the offsets, byte 1 from the block, and zeros above: C spreads an offset's clear top bit.
    PXC_UNROLL
    for (uint byte = 0; byte < 4; ++byte) selectors_[byte] = 0xCC04U + byte + ((byte ^ threadIdx.x % 4) << 4);
  }

  PXC_DEVICE_FN void add(uvec4 sum) {
    uvec4 block = hash_;
    if (swapsWords_) block = uvec4(block.y, block.x, block.w, block.z);
    const uint words[4] = {block.x, block.y, block.z, block.w};
    PXC_UNROLL
    for (uint step = 0; step < 16; ++step) {
      uint address;
      asm("prmt.b32 %0, %1, %2, %3;"
          : "=r"(address)
          : "r"(words[step / 4]), "r"(offsets_[step / 4 % 2]), "r"(selectors_[step % 4]));
      sum = sum ^ *reinterpret_cast<const uvec4*>(shared_ + step / 8 * 128 + address);
    }
    hash_ = sum;
  }

  PXC_DEVICE_FN uvec4 hash() const { return swapWords(hash_); }

 private:
  const uint8_t* shared_;
  bool swapsWords_;
  uint offsets_[2];
  uint selectors_[4];
  uvec4 hash_{0};
};

}  // namespace pxc::cuda
