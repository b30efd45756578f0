// Multiples of a curve's generator.
//
// Layout: each lane adds up the table's points for some of the scalar's digits, and the item's lanes then add
// their sums. No point is doubled.
// Timing: the curve's addition has no special case, and each lookup reads all of its digit's points.
#pragma once

#include "vault/engine/cuda/prime_field.cuh"

namespace pxc::cuda::vault {

template <int N>
struct TableEntry {
  WordArray<N> x;
  WordArray<N> y;
  uint isZeroDigit;  // a mask
};

template <int N>
PXC_DEVICE_FN TableEntry<N> multipleFor(const CurveTables<N>& tables, const WordArray<N>& scalar,
                                        uint digit) {
  const uint value =
      wordNumber(scalar, digit * kDigitBits / 32) >> digit * kDigitBits % 32 & ((1 << kDigitBits) - 1);
  TableEntry<N> entry{{}, {}, maskOf(value == 0)};
  // Loads that are in flight together wait for the cache only once. P-384 has no registers for that.
  constexpr uint kAtOnce = N <= 8 ? 4 : 1;
  PXC_ROLLED
  for (uint first = 0; first < 1 << kDigitBits; first += kAtOnce) {
    PXC_UNROLL
    for (uint i = 0; i < kAtOnce; ++i) {
      const WordArray<N> x = tables.multiples[digit][first + i][0];
      const WordArray<N> y = tables.multiples[digit][first + i][1];
      const uint mask = maskOf(first + i == value);
      entry.x = chosen(mask, x, entry.x);
      entry.y = chosen(mask, y, entry.y);
    }
  }
  return entry;
}

// Each of a group of `lanes` has the scalar, and gets the point.
template <typename Curve, int N>
PXC_DEVICE_FN typename Curve::Point generatorTimes(const Curve& curve, const WordArray<N>& scalar,
                                                   uint lanes) {
  const uint rank = laneId() & (lanes - 1);
  typename Curve::Point sum{};
  uint distance = 1;
  PXC_ROLLED
  for (uint digit = 0; digit < CurveTables<N>::kDigits || distance < lanes; digit += lanes) {
    typename Curve::Point other;
    if (digit < CurveTables<N>::kDigits) {
      other = curve.pointOf(multipleFor(curve.tables(), scalar, digit + rank));
    } else {
      other = sum.from(laneId() ^ distance);
      distance *= 2;
    }
    if (digit != 0) other = curve.added(sum, other);
    sum = other;
  }
  return sum;
}

}  // namespace pxc::cuda::vault
