// The product of two limbs of at most 2^52, as two halves. Each comes with a constant bias, which a sum of
// them takes off once.
#pragma once

#include "cuda/vault/limbs.cuh"

namespace pxc::cuda::vault {

struct Halves {
  uint64_t low;
  uint64_t high;
};

// After Emmart, Zheng and Weems (2018): beside 2^104 a double's fraction holds the high half, and beside 2^52
// the low one. The bias is the exponent's field.
struct DoubleProducts {
  using Factor = double;
  static constexpr uint64_t kLowBias = uint64_t{1023 + 52} << 52;
  static constexpr uint64_t kHighBias = uint64_t{1023 + 104} << 52;

  static PXC_DEVICE_FN double factorOf(uint64_t limb) { return doubleOf(limb + kLowBias) - 0x1p52; }
  static PXC_DEVICE_FN uint64_t limbOf(double factor) { return bitsOf(factor + 0x1p52) - kLowBias; }
  static PXC_DEVICE_FN uint64_t rawOf(double factor) { return bitsOf(factor); }
  static PXC_DEVICE_FN double fromRaw(uint64_t raw) { return doubleOf(raw); }

  static PXC_DEVICE_FN Halves of(double a, double b) {
    const double high = fmaTowardZero(a, b, 0x1p104);
    return {bitsOf(fmaTowardZero(a, b, (0x1p104 + 0x1p52) - high)), bitsOf(high)};
  }
};

struct IntegerProducts {
  using Factor = uint64_t;
  static constexpr uint64_t kLowBias = 0;
  static constexpr uint64_t kHighBias = 0;

  static PXC_DEVICE_FN uint64_t factorOf(uint64_t limb) { return limb; }
  static PXC_DEVICE_FN uint64_t limbOf(uint64_t factor) { return factor; }
  static PXC_DEVICE_FN uint64_t rawOf(uint64_t factor) { return factor; }
  static PXC_DEVICE_FN uint64_t fromRaw(uint64_t raw) { return raw; }

  static PXC_DEVICE_FN Halves of(uint64_t a, uint64_t b) {
    return {a * b & kLimbMask, a * b >> kLimbBits | highProduct(a, b) << (64 - kLimbBits)};
  }
};

// Only the A100, H100 and B200 multiply doubles at full speed; other cards take 32 or 64 times as long.
#if defined(PXC_INTEGER_PRODUCTS) || \
    (defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 800 && __CUDA_ARCH__ != 900 && __CUDA_ARCH__ != 1000)
using Products = IntegerProducts;
#else
using Products = DoubleProducts;
#endif

struct Factors {
  Products::Factor limb[kLimbs];

  PXC_DEVICE_FN explicit Factors(const Number& number) {
    PXC_UNROLL
    for (int i = 0; i < kLimbs; ++i) limb[i] = Products::factorOf(number.limb[i]);
  }

  PXC_DEVICE_FN Number number() const {
    Number number;
    PXC_UNROLL
    for (int i = 0; i < kLimbs; ++i) number.limb[i] = Products::limbOf(limb[i]);
    return number;
  }
};

// A lane's columns of a long multiplication, which takes `Rows` rows for each limb that it retires.
template <int Rows>
class Columns {
 public:
  PXC_DEVICE_FN explicit Columns(const Number& start) {
    PXC_UNROLL
    for (int i = 0; i < kLimbs; ++i) sum_[i] = start.limb[i] - biasToCome(i);
    sum_[kLimbs] = 0 - biasToCome(kLimbs);
  }

  PXC_DEVICE_FN void addRow(const Factors& a, Products::Factor b) {
    PXC_UNROLL
    for (int i = 0; i < kLimbs; ++i) {
      const Halves product = Products::of(a.limb[i], b);
      sum_[i] += product.low;
      sum_[i + 1] += product.high;
    }
  }

  // No bias reaches these bits.
  PXC_DEVICE_FN uint64_t lowest() const { return sum_[0] & kLimbMask; }
  PXC_DEVICE_FN uint64_t lowestTimes(uint64_t factor) const { return sum_[0] * factor & kLimbMask; }

  // Drops the lowest limb, and takes in that of the lane above.
  PXC_DEVICE_FN void shift(uint64_t fromAbove) {
    sum_[1] += sum_[0] >> kLimbBits;
    PXC_UNROLL
    for (int i = 0; i < kLimbs; ++i) sum_[i] = sum_[i + 1];
    sum_[kLimbs - 1] += fromAbove;
    sum_[kLimbs] = 0 - biasToCome(kLimbs);
  }

  PXC_DEVICE_FN Number uncarried() const {
    Number rest;
    PXC_UNROLL
    for (int i = 0; i < kLimbs; ++i) rest.limb[i] = sum_[i] + biasToCome(i);
    return rest;
  }

 private:
  // What a column is yet to be given on its way down, so that it has no bias left when it is retired.
  static PXC_DEVICE_FN uint64_t biasToCome(int column) {
    return Rows *
           (Products::kHighBias * column + Products::kLowBias * (column < kLimbs ? column + 1 : kLimbs));
  }

  uint64_t sum_[kLimbs + 1];
};

}  // namespace pxc::cuda::vault
