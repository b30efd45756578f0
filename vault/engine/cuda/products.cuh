// Long multiplication of limbs. A factor is a limb made ready for many products, and a digit one for a row of
// them. A limb may be 2^52 itself, and a doubled factor 2^53.
#pragma once

#include "vault/engine/cuda/limbs.cuh"

namespace pxc::cuda::vault {

struct Halves {
  uint64_t low;
  uint64_t high;
};

// Emmart, Zheng and Weems (2018) take a product's halves from a rounded multiplication and its exact
// remainder. Here both land among the smallest doubles, whose bits are plain integers up to 2^53, so nothing
// is converted.
struct DoubleProducts {
  using Factor = double;

  static PXC_DEVICE_FN double factorOf(uint64_t limb) { return doubleOf(limb) * 0x1p1022; }

  // This form is for a limb that many multiplications use: two more registers save each row an instruction.
  struct Precomputed {
    double factor;
    double whole;
  };
  static PXC_DEVICE_FN Precomputed precomputedOf(uint64_t limb) {
    return {factorOf(limb), static_cast<double>(limb)};
  }
  static PXC_DEVICE_FN uint64_t limbOf(Precomputed precomputed) {
    return bitsOf(precomputed.factor * 0x1p-1022);
  }

  static PXC_DEVICE_FN Halves of(Precomputed precomputed, uint64_t digit) {
    const double high = productTowardZero(precomputed.factor, doubleOf(digit));
    return {bitsOf(fmaTowardZero(precomputed.whole, doubleOf(digit), high * -0x1p52)), bitsOf(high)};
  }

  static PXC_DEVICE_FN Halves of(double factor, uint64_t digit) {
    const double high = productTowardZero(factor, doubleOf(digit));
    return {bitsOf(fmaTowardZero(factor, doubleOf(digit) * 0x1p52, high * -0x1p52)), bitsOf(high)};
  }
};

struct IntegerProducts {
  using Factor = uint64_t;
  using Precomputed = uint64_t;

  static PXC_DEVICE_FN uint64_t factorOf(uint64_t limb) { return limb; }
  static PXC_DEVICE_FN uint64_t precomputedOf(uint64_t limb) { return limb; }
  static PXC_DEVICE_FN uint64_t limbOf(uint64_t precomputed) { return precomputed; }

  static PXC_DEVICE_FN Halves of(uint64_t factor, uint64_t digit) {
    return {factor * digit & kLimbMask, factor * digit >> kLimbBits | highProduct(factor, digit)
                                                                          << (64 - kLimbBits)};
  }
};

// Only the A100, H100 and B200 multiply doubles at full speed; other GPUs take 32 or 64 times as long.
#if !defined(PXC_INTEGER_PRODUCTS) && (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000)
using Products = DoubleProducts;
#else
using Products = IntegerProducts;
#endif

struct Factors {
  Products::Factor limb[kLimbs];

  PXC_DEVICE_FN explicit Factors(const Number& number) {
    PXC_UNROLL
    for (int i = 0; i < kLimbs; ++i) limb[i] = Products::factorOf(number.limb[i]);
  }
};

struct PrecomputedFactors {
  Products::Precomputed limb[kLimbs];

  PXC_DEVICE_FN explicit PrecomputedFactors(const Number& number) {
    PXC_UNROLL
    for (int i = 0; i < kLimbs; ++i) limb[i] = Products::precomputedOf(number.limb[i]);
  }

  PXC_DEVICE_FN Number number() const {
    Number number;
    PXC_UNROLL
    for (int i = 0; i < kLimbs; ++i) number.limb[i] = Products::limbOf(limb[i]);
    return number;
  }
};

// A lane's columns of a long multiplication.
class Columns {
 public:
  PXC_DEVICE_FN explicit Columns(const Number& start) : sum_(start) {}

  template <typename AnyFactors>
  PXC_DEVICE_FN void addRow(const AnyFactors& a, uint64_t digit) {
    PXC_UNROLL
    for (int i = 0; i < kLimbs; ++i) add(i, Products::of(a.limb[i], digit));
  }

  // The digit is limb number `position` of some lane of `a`. What this row leaves out, another counts twice.
  PXC_DEVICE_FN void addRowOfSquare(const Factors& a, uint64_t digit, int position) {
    PXC_UNROLL
    for (int i = 0; i < kLimbs; ++i) {
      if (i >= position) add(i, Products::of(i == position ? a.limb[i] : a.limb[i] + a.limb[i], digit));
    }
  }

  PXC_DEVICE_FN uint64_t lowestTimes(uint64_t factor) const {
    return lowProduct(sum_.limb[0], factor) & kLimbMask;
  }
  PXC_DEVICE_FN uint64_t lowest() const { return sum_.limb[0] & kLimbMask; }
  PXC_DEVICE_FN const Number& uncarried() const { return sum_; }

  // Drops the lowest limb, and takes in that of the lane above.
  PXC_DEVICE_FN void shift(uint64_t fromAbove) {
    sum_.limb[1] += sum_.limb[0] >> kLimbBits;
    PXC_UNROLL
    for (int i = 0; i + 1 < kLimbs; ++i) sum_.limb[i] = sum_.limb[i + 1];
    sum_.limb[kLimbs - 1] = beyond_ + fromAbove;
    beyond_ = 0;
  }

 private:
  PXC_DEVICE_FN void add(int column, Halves product) {
    sum_.limb[column] += product.low;
    if (column + 1 < kLimbs) {
      sum_.limb[column + 1] += product.high;
    } else {
      beyond_ += product.high;
    }
  }

  Number sum_;
  uint64_t beyond_ = 0;
};

}  // namespace pxc::cuda::vault
