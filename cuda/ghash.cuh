// The GHASH implementations, each for one fixed factor. Each is constructed from its shared memory and the
// factor. `add` multiplies the hash by the factor and adds a block as it lies in memory, and `hash` returns
// an element of the field.
#pragma once

#include "cuda/lane_ghash.cuh"
#include "cuda/warp_ghash.cuh"

namespace pxc::cuda {

// This is quicker than tables only with the carry-less multiply.
class MultipliedGhash {
 public:
  static constexpr uint kSharedSize = 0;

  PXC_DEVICE_FN MultipliedGhash(uint8_t* /*shared*/, uvec4 factor) : factor_(factor) {}
  PXC_DEVICE_FN void add(uvec4 block) { hash_ = fieldProduct(hash_, factor_) ^ swapWords(block); }
  PXC_DEVICE_FN uvec4 hash() const { return hash_; }
  PXC_DEVICE_FN void restart() { hash_ = uvec4(0); }

 private:
  uvec4 factor_;
  uvec4 hash_{0};
};

// CTR uses this stub, since it hashes nothing.
struct NoGhash {
  static constexpr uint kSharedSize = 0;

  PXC_DEVICE_FN NoGhash(uint8_t* /*shared*/, uvec4 /*factor*/) {}
  PXC_DEVICE_FN void add(uvec4 /*block*/) {}
};

}  // namespace pxc::cuda
