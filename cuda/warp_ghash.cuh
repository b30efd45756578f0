// Like LaneGhash, but with a smaller table that one warp can afford to build for each task.
//
// Layout: 2 KiB for each word of the block, with a row of 128 bytes for each value of four bits. The row
// holds that value's product at each of the word's eight places. The eight lanes that shared memory serves
// together start at different places, so at each step they are in eight different groups of banks. Bound: 32
// lookups of four clocks each. Timing: the banks depend only on the step and the lane.
#pragma once

#include "cuda/messages.cuh"

namespace pxc::cuda {

class WarpGhash {
 public:
  static constexpr uint kWordSize = 16 * 128;
  static constexpr uint kSharedSize = 4 * kWordSize;

  // The whole warp must call this. Its index selects its table in `shared`, and each lane fills one place.
  PXC_DEVICE_FN WarpGhash(uint8_t* shared, uvec4 factor) : shared_(shared), turn_(threadIdx.x % 8 * 4) {
    const uint table = threadIdx.x / kLanes * kSharedSize;
    const uint word = threadIdx.x % kLanes / 8;
    PXC_UNROLL
    for (uint step = 0; step < 8; ++step) places_[step] = table + (threadIdx.x + step) % 8 * 16;

    const uint topBit = 8U << turn_;
    uvec4 ofBit[4];
    ofBit[3] = fieldProduct(
        uvec4(word == 0 ? topBit : 0, word == 1 ? topBit : 0, word == 2 ? topBit : 0, word == 3 ? topBit : 0),
        factor);
    PXC_UNROLL
    for (uint bit = 3; bit > 0; --bit) ofBit[bit - 1] = timesX(ofBit[bit]);

    __syncwarp();
    PXC_UNROLL
    for (uint value = 0; value < 16; ++value) {
      uvec4 product(0);
      PXC_UNROLL
      for (uint bit = 0; bit < 4; ++bit) product = (value >> bit & 1) != 0 ? product ^ ofBit[bit] : product;
      *reinterpret_cast<uvec4*>(shared + places_[0] + word * kWordSize + value * 128) = product;
    }
    __syncwarp();
  }

  PXC_DEVICE_FN void add(uvec4 block) {
    const uint words[4] = {hash_.x, hash_.y, hash_.z, hash_.w};
    hash_ = swapWords(block);
    PXC_UNROLL
    for (uint word = 0; word < 4; ++word) {
      const uint turned = __funnelshift_r(words[word], words[word], turn_);
      PXC_UNROLL
      for (uint step = 0; step < 8; ++step) {
        const uint row = (step < 2 ? turned << (7 - 4 * step) : turned >> (4 * step - 7)) & 15 * 128;
        hash_ = hash_ ^ *reinterpret_cast<const uvec4*>(shared_ + word * kWordSize + (row | places_[step]));
      }
    }
  }

  PXC_DEVICE_FN uvec4 hash() const { return hash_; }
  PXC_DEVICE_FN void restart() { hash_ = uvec4(0); }

 private:
  static PXC_DEVICE_FN uvec4 timesX(uvec4 element) {
    return by_integers::shiftRight(element, 1) ^ uvec4((element.w & 1) * 0xe1000000U, 0, 0, 0);
  }

  const uint8_t* shared_;
  uint turn_;
  uint places_[8];
  uvec4 hash_{0};
};

}  // namespace pxc::cuda
