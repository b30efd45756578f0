// P-256 and P-384, whose a is -3. Timing: no branch or address depends on a number.
#pragma once

#include "vault/engine/cuda/generator.cuh"

namespace pxc::cuda::vault {

template <int N>
class WeierstrassCurve : public PrimeField<N> {
 public:
  using Element = WordArray<N>;
  using PrimeField<N>::minus;
  using PrimeField<N>::plus;
  using PrimeField<N>::times;

  // The coordinates are projective.
  struct Point {
    Element x;
    Element y;
    Element z;

    PXC_DEVICE_FN Point from(uint lane) const {
      return {shuffled(x, lane), shuffled(y, lane), shuffled(z, lane)};
    }
    PXC_DEVICE_FN Point orElse(uint isKept, const Point& other) const {
      return {chosen(isKept, x, other.x), chosen(isKept, y, other.y), chosen(isKept, z, other.z)};
    }
  };

  PXC_DEVICE_FN explicit WeierstrassCurve(const CurveTables<N>& tables)
      : PrimeField<N>(tables.field), tables_(tables) {}

  PXC_DEVICE_FN const CurveTables<N>& tables() const { return tables_; }
  PXC_DEVICE_FN Point infinity() const { return {{}, tables_.field.one, {}}; }
  PXC_DEVICE_FN Point pointOf(const TableEntry<N>& entry) const {
    return {entry.x, entry.y, masked(tables_.field.one, ~entry.isZeroDigit)};
  }

  // Whether the number is from 1 to the order less 1.
  PXC_DEVICE_FN bool isScalar(const Element& number) const {
    return (maskOf(isBelow(number, tables_.order.value)) & maskOf(!isZero(number))) != 0;
  }

  PXC_DEVICE_FN bool contains(const Element& x, const Element& y) const {
    return areEqual(times(y, y), plus(minus(times(times(x, x), x), tripled(x)), tables_.coefficient));
  }

  // The complete formula of Renes, Costello and Batina (2016). Its steps are in the order that frees
  // registers soonest.
  PXC_DEVICE_FN Point added(const Point& p, const Point& q) const {
    Element xy = times(plus(p.x, p.y), plus(q.x, q.y));
    Element yz = times(plus(p.y, p.z), plus(q.y, q.z));
    const Element yy = times(p.y, q.y);
    Element xz = times(plus(p.x, p.z), plus(q.x, q.z));
    const Element xx = times(p.x, q.x);
    const Element zz = times(p.z, q.z);
    xy = minus(xy, plus(xx, yy));
    yz = minus(yz, plus(yy, zz));
    xz = minus(xz, plus(xx, zz));

    const Element offset = tripled(minus(xz, times(tables_.coefficient, zz)));
    const Element threeZz = tripled(zz);
    const Element cross = tripled(minus(times(tables_.coefficient, xz), plus(threeZz, xx)));
    const Element slope = minus(tripled(xx), threeZz);
    const Element above = plus(yy, offset);
    const Element below = minus(yy, offset);
    const Element x = minus(times(xy, above), times(yz, cross));
    const Element y = plus(times(above, below), times(slope, cross));
    return {x, y, plus(times(yz, below), times(xy, slope))};
  }

 private:
  PXC_DEVICE_FN Element tripled(const Element& a) const { return plus(plus(a, a), a); }

  const CurveTables<N>& tables_;
};

}  // namespace pxc::cuda::vault
