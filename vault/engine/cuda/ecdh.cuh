// ECDH on P-256 and P-384.
//
// Layout: an item has two lanes. The even one doubles the peer's point, and the odd one adds up the doubles
// that the scalar has bits for. Timing: both add for every bit, and the bit only makes a mask.
#pragma once

#include "vault/engine/cuda/item.cuh"
#include "vault/engine/cuda/weierstrass.cuh"

namespace pxc::cuda::vault {

template <int N>
PXC_DEVICE_FN void deriveEcdh(Item& item, const Secrets& secrets, const CurveTables<N>& tables) {
  using Element = WordArray<N>;
  using Point = typename WeierstrassCurve<N>::Point;
  const WeierstrassCurve<N> curve(tables);
  item.require(item.size() == 2 * sizeof(Element) && item.lanes() == 2, ItemStatus::Malformed);
  const uint evenLane = laneId() & ~1U;
  const uint isEven = maskOf(laneId() == evenLane);
  const Element coordinate =
      item.isGood() ? loadBigEndian<N>(item.data() + item.rank() * sizeof(Element)) : Element{};
  const Element converted = curve.toMontgomery(coordinate);
  Point own{shuffled(converted, evenLane), shuffled(converted, evenLane + 1), tables.field.one};
  // A point of another curve could have a small order, and give the scalar away.
  const bool isValid = isBelow(coordinate, tables.field.value) && curve.contains(own.x, own.y);
  item.require(item.holdsInAllLanes(isValid), ItemStatus::BadPoint);

  const Element scalar = item.scalar<N>(secrets);
  item.require(curve.isScalar(scalar), ItemStatus::Faulty);
  own = own.orElse(isEven, curve.infinity());
  PXC_ROLLED
  for (uint bit = 0; bit < 32 * N; ++bit) {
    const uint isAdded = isEven | maskOf((wordNumber(scalar, bit / 32) >> bit % 32 & 1) != 0);
    own = curve.added(own, own.from(evenLane).orElse(isAdded, curve.infinity()));
  }

  const Element inverse = curve.inverseOf(own.z);
  const Element x = curve.times(own.x, inverse);
  item.require(item.holdsInAllLanes(curve.contains(x, curve.times(own.y, inverse))), ItemStatus::Faulty);
  const Element secret = curve.fromMontgomery(x);
  if (item.isGood() && item.rank() == 1) storeBigEndian(item.data(), secret);
}

}  // namespace pxc::cuda::vault
