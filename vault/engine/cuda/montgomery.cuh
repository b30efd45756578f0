// Arithmetic modulo an odd number, in Montgomery's form, for RSA.
//
// Layout: a lane holds 256 bits of the modulus in 260, so the radix is at least 16 times the modulus, and a
// product needs no final subtraction.
// Bound: reading registers, two words a clock. A product of limbs takes three instructions on doubles and two
// on integers, which read 18 words. Timing: no branch or address depends on a number.
#pragma once

#include "vault/engine/cuda/products.cuh"

namespace pxc::cuda::vault {

class Modulus {
 public:
  PXC_DEVICE_FN Modulus(const LaneGroup& group, const Number& value) : group_(group), value_(value) {
    // An odd number is its own inverse modulo 8, and each of Newton's steps doubles the correct bits.
    uint64_t inverse = value.limb[0];
    PXC_UNROLL
    for (int step = 0; step < 5; ++step) inverse *= 2 - value.limb[0] * inverse;
    negatedInverse_ = 0 - inverse;
  }

  PXC_DEVICE_FN const LaneGroup& group() const { return group_; }
  PXC_DEVICE_FN Number value() const { return value_.number(); }
  PXC_DEVICE_FN uint64_t negatedInverse() const { return negatedInverse_; }
  PXC_DEVICE_FN Number plainOne() const { return {{group_.rank == 0 ? 1U : 0U}}; }

  // The result is below ab / radix + the modulus. A lane's top limb may be 2^52 itself, in the result and in
  // the factors. The code is a fifth as long as fastProduct's, for callers that run too seldom to be worth
  // the instruction cache.
  PXC_DEVICE_FN Number product(const Number& a, Number b) const {
    const Factors factors(a);
    Columns columns({});
    PXC_ROLLED
    for (uint row = 0; row < kLimbs * group_.chunks; ++row) {
      columns.addRow(factors, group_.from(b.limb[0], row / kLimbs));
      reduceRow(columns);
      b = {{b.limb[1], b.limb[2], b.limb[3], b.limb[4], b.limb[0]}};
    }
    return resultOf(columns);
  }

  PXC_DEVICE_FN Number fastProduct(const Number& a, const Number& b) const { return unrolled<false>(a, b); }
  PXC_DEVICE_FN Number fastSquare(const Number& a) const { return unrolled<true>(a, a); }

  // The number must be from 0 to twice the modulus, and need not be normalized.
  PXC_DEVICE_FN Number reduced(const Number& x) const {
    const Number less = normalized(group_, x - value());
    return chosen(signMask(group_, less), normalized(group_, x), less);
  }

  // The result is fully reduced.
  PXC_DEVICE_FN Number fromMontgomery(const Number& x) const { return reduced(product(x, plainOne())); }

 private:
  template <bool IsSquare>
  PXC_DEVICE_FN Number unrolled(const Number& a, const Number& b) const {
    const Factors factors(a);
    Columns columns({});
    PXC_ROLLED
    for (uint chunk = 0; chunk < group_.chunks; ++chunk) {
      PXC_UNROLL
      for (int i = 0; i < kLimbs; ++i) {
        if constexpr (IsSquare) {
          columns.addRowOfSquare(factors, group_.from(b.limb[i], chunk), i);
        } else {
          columns.addRow(factors, group_.from(b.limb[i], chunk));
        }
        reduceRow(columns);
      }
    }
    return resultOf(columns);
  }

  // The first lane's lowest limb ends as zero, which is what the last lane must take in.
  PXC_DEVICE_FN void reduceRow(Columns& columns) const {
    columns.addRow(value_, group_.from(columns.lowestTimes(negatedInverse_), 0));
    columns.shift(group_.fromAbove(columns.lowest()));
  }

  PXC_DEVICE_FN Number resultOf(const Columns& columns) const {
    return carriedOneLane(group_, carriedInLane(columns.uncarried()));
  }

  LaneGroup group_;
  PrecomputedFactors value_;
  uint64_t negatedInverse_;
};

}  // namespace pxc::cuda::vault
