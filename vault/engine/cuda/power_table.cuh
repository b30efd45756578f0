// The first powers of a number, for exponentiation by windows. The table stays in registers, and each lookup
// reads all of it.
#pragma once

#include "vault/engine/cuda/words.cuh"

namespace pxc::cuda::vault {

template <typename Entry, uint WindowBits>
class PowerTable {
 public:
  // Registers cannot be indexed, so the entries are shifted instead.
  PXC_DEVICE_FN void push(const Entry& x) {
    PXC_UNROLL
    for (uint entry = 0; entry + 1 < kSize; ++entry) entries_[entry] = entries_[entry + 1];
    entries_[kSize - 1] = x;
  }

  PXC_DEVICE_FN Entry at(uint index) const {
    Entry found = entries_[0];
    PXC_UNROLL
    for (uint entry = 1; entry < kSize; ++entry)
      found = chosen(maskOf(index == entry), entries_[entry], found);
    return found;
  }

 private:
  static constexpr uint kSize = 1 << WindowBits;
  Entry entries_[kSize] = {};
};

}  // namespace pxc::cuda::vault
