// Multiples of P-256's generator.
//
// Layout: each lane adds up the table's points for some of the scalar's digits, and the item's lanes then add
// their sums. No point is doubled.
// Timing: the addition has no special case, and each lookup reads all of its digit's points.
#pragma once

#include "vault/engine/cuda/powers.cuh"

namespace pxc::cuda::vault {

// A point in projective coordinates.
struct Point {
  Number x;
  Number y;
  Number z;
};

class Curve {
 public:
  PXC_DEVICE_FN explicit Curve(const VaultTables& tables)
      : tables_(tables), field_({}, limbsOf(tables.field.value)) {}

  // Each of a group of `lanes` has the scalar, and gets the point.
  PXC_DEVICE_FN Point generatorTimes(const Words& scalar, uint lanes) const {
    const uint rank = laneId() & (lanes - 1);
    Point sum = multiple(scalar, rank);
    uint distance = 1;
    PXC_ROLLED
    for (uint digit = lanes; distance < lanes; digit += lanes) {
      Point other;
      if (digit < kDigits) {
        other = multiple(scalar, digit + rank);
      } else {
        const uint lane = laneId() ^ distance;
        other = {shuffled(sum.x, lane), shuffled(sum.y, lane), shuffled(sum.z, lane)};
        distance *= 2;
      }
      sum = added(sum, other);
    }
    return sum;
  }

 private:
  PXC_DEVICE_FN Point multiple(const Words& scalar, uint digit) const {
    uint word = 0;
    PXC_UNROLL
    for (uint i = 0; i < 8; ++i) word |= scalar.at[i] & maskOf(i == digit * kDigitBits / 32);
    const uint value = word >> digit * kDigitBits % 32 & ((1 << kDigitBits) - 1);

    Words x{};
    Words y{};
    PXC_ROLLED
    for (uint candidate = 0; candidate < 1 << kDigitBits; ++candidate) {
      const Words candidateX = tables_.multiples[digit][candidate][0];
      const Words candidateY = tables_.multiples[digit][candidate][1];
      const uint mask = maskOf(candidate == value);
      PXC_UNROLL
      for (int i = 0; i < 8; ++i) {
        x.at[i] |= candidateX.at[i] & mask;
        y.at[i] |= candidateY.at[i] & mask;
      }
    }
    return {limbsOf(x), limbsOf(y), limbsOf(masked(tables_.one, maskOf(value != 0)))};
  }

  PXC_DEVICE_FN Number times(const Number& a, const Number& b) const {
    return field_.reduced(field_.product(a, b));
  }
  PXC_DEVICE_FN Number plus(const Number& a, const Number& b) const { return field_.reduced(a + b); }
  PXC_DEVICE_FN Number minus(const Number& a, const Number& b) const {
    return field_.reduced(a - b + field_.value());
  }
  PXC_DEVICE_FN Number tripled(const Number& a) const { return plus(plus(a, a), a); }

  // The complete formula of Renes, Costello and Batina (2016), for a = -3.
  PXC_DEVICE_FN Point added(const Point& p, const Point& q) const {
    const Number xx = times(p.x, q.x);
    const Number yy = times(p.y, q.y);
    const Number zz = times(p.z, q.z);
    const Number xy = minus(times(plus(p.x, p.y), plus(q.x, q.y)), plus(xx, yy));
    const Number yz = minus(times(plus(p.y, p.z), plus(q.y, q.z)), plus(yy, zz));
    const Number xz = minus(times(plus(p.x, p.z), plus(q.x, q.z)), plus(xx, zz));

    const Number b = limbsOf(tables_.b);
    const Number offset = tripled(minus(xz, times(b, zz)));
    const Number above = plus(yy, offset);
    const Number below = minus(yy, offset);
    const Number threeZz = tripled(zz);
    const Number cross = tripled(minus(times(b, xz), plus(threeZz, xx)));
    const Number slope = minus(tripled(xx), threeZz);
    return {minus(times(xy, above), times(yz, cross)), plus(times(above, below), times(slope, cross)),
            plus(times(yz, below), times(xy, slope))};
  }

  const VaultTables& tables_;
  Modulus<SingleLane> field_;
};

// Inverts by Fermat's little theorem, in Montgomery's form.
PXC_DEVICE_FN Number inverseOf(const Number& x, const Modulus<SingleLane>& modulus,
                               const CurveModulus& constants) {
  const Number one = modulus.product(limbsOf(constants.radixSquare), modulus.plainOne());
  return windowedPower(modulus, one, x, constants.inverseExponent);
}

// Whether x is from 1 to the order less 1.
PXC_DEVICE_FN bool isScalar(const Number& x, const VaultTables& tables) {
  const uint isBelow = signMask(SingleLane{}, normalized(SingleLane{}, x - limbsOf(tables.order.value)));
  return (isBelow & maskOf(!isZero(x))) != 0;
}

}  // namespace pxc::cuda::vault
