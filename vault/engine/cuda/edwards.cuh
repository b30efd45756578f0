// The curve of Ed25519 (RFC 8032). Timing: no branch or address depends on a number.
#pragma once

#include "vault/engine/cuda/generator.cuh"

namespace pxc::cuda::vault {

class EdwardsCurve : public PrimeField<8> {
 public:
  // The coordinates are extended: xy = tz.
  struct Point {
    Words x;
    Words y;
    Words z;
    Words t;

    PXC_DEVICE_FN Point from(uint lane) const {
      return {shuffled(x, lane), shuffled(y, lane), shuffled(z, lane), shuffled(t, lane)};
    }
  };

  PXC_DEVICE_FN explicit EdwardsCurve(const CurveTables<8>& tables)
      : PrimeField(tables.field), tables_(tables) {}

  PXC_DEVICE_FN const CurveTables<8>& tables() const { return tables_; }
  PXC_DEVICE_FN Point pointOf(const TableEntry<8>& entry) const {
    return {entry.x, entry.y, tables_.field.one, times(entry.x, entry.y)};
  }

  // The complete formula of the RFC's section 5.1.4, in its names.
  PXC_DEVICE_FN Point added(const Point& p, const Point& q) const {
    const Words a = times(minus(p.y, p.x), minus(q.y, q.x));
    const Words b = times(plus(p.y, p.x), plus(q.y, q.x));
    const Words c = times(times(p.t, tables_.coefficient), q.t);
    const Words d = times(plus(p.z, p.z), q.z);
    const Words e = minus(b, a);
    const Words f = minus(d, c);
    const Words g = plus(d, c);
    const Words h = plus(b, a);
    return {times(e, f), times(g, h), times(f, g), times(e, h)};
  }

  PXC_DEVICE_FN Words encoded(const Point& point) const {
    const Words inverse = fromMontgomery(inverseOf(point.z));
    Words y = times(point.y, inverse);
    y.at[7] |= times(point.x, inverse).at[0] << 31;
    return y;
  }

 private:
  const CurveTables<8>& tables_;
};

}  // namespace pxc::cuda::vault
