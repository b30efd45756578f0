// Montgomery's multiplication for long powers, with no quotient in any row but the last.
//
// Layout: as in montgomery.cuh. To divide by 2^52, a row turns the group's limbs one place down, so that the
// lowest becomes the highest, and adds that limb times a constant that puts the sum right. This is Orup's
// (1995) reduction. Bound and timing: see montgomery.cuh.
#pragma once

#include "vault/engine/cuda/montgomery.cuh"

namespace pxc::cuda::vault {

class FoldingModulus {
 public:
  // `one` is the radix, reduced to below twice the modulus.
  PXC_DEVICE_FN FoldingModulus(const Modulus& modulus, const Number& one)
      : group_(modulus.group()),
        above_(rankAbove(group_)),
        value_(modulus.value()),
        negatedInverse_(modulus.negatedInverse()),
        fold_(foldOf(modulus, one)) {}

  // The result is below ab / radix + four times the modulus + radix / 2^52.
  PXC_DEVICE_FN Number fastProduct(const Number& a, const Number& b) const { return unrolled<false>(a, b); }
  PXC_DEVICE_FN Number fastSquare(const Number& a) const { return unrolled<true>(a, a); }

 private:
  // The lanes in use form a ring. An idle lane takes its own zeros.
  static PXC_DEVICE_FN uint rankAbove(const LaneGroup& group) {
    if (group.rank >= group.chunks) return group.rank;
    return group.rank + 1 < group.chunks ? group.rank + 1 : 0;
  }

  // The inverse of 2^52, less the weight of the highest limb. It is below three times the modulus.
  static PXC_DEVICE_FN Number foldOf(const Modulus& modulus, const Number& one) {
    const LaneGroup& group = modulus.group();
    const Number weight = {{0, 0, 0, 0, group.rank + 1 == group.chunks ? 1U : 0U}};
    const Number difference = normalized(group, modulus.plainOne() + modulus.value() + modulus.value() - one);
    return modulus.product(difference, weight);
  }

  template <bool IsSquare>
  PXC_DEVICE_FN Number unrolled(const Number& a, const Number& b) const {
    const Factors factors(a);
    Columns columns({});
    PXC_ROLLED
    for (uint chunk = 0;; ++chunk) {
      PXC_UNROLL
      for (int i = 0; i < kLimbs; ++i) {
        if constexpr (IsSquare) {
          columns.addRowOfSquare(factors, group_.from(b.limb[i], chunk), i);
        } else {
          columns.addRow(factors, group_.from(b.limb[i], chunk));
        }
        // A copy of the last rows outside the loop gives 5% more signatures than a branch inside it.
        if (i + 1 == kLimbs && chunk + 1 == group_.chunks) return finished(columns);
        foldRow(columns);
      }
    }
  }

  PXC_DEVICE_FN void foldRow(Columns& columns) const {
    const uint64_t lowest = columns.lowest();
    columns.shift(group_.from(lowest, above_));
    columns.addRow(fold_, group_.from(lowest, 0));
  }

  // A quotient leaves a smaller sum than a fold does.
  PXC_DEVICE_FN Number finished(Columns& columns) const {
    columns.addRow(value_, group_.from(columns.lowestTimes(negatedInverse_), 0));
    columns.shift(group_.from(columns.lowest(), above_));
    return carriedOneLane(group_, carriedInLane(columns.uncarried()));
  }

  LaneGroup group_;
  uint above_;
  Factors value_;
  uint64_t negatedInverse_;
  PrecomputedFactors fold_;
};

}  // namespace pxc::cuda::vault
