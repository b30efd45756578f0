// ECDSA on P-256 and P-384.
//
// Layout: an item has two lanes or more. After the point, the even ones invert its z modulo the field's
// prime, while the odd ones invert the nonce modulo the order. Timing: see generator.cuh. A nonce is drawn
// again at most once in 2^32 times, which tells nothing of the one that is used.
#pragma once

#include "vault/engine/cuda/item.cuh"
#include "vault/engine/cuda/nonce.cuh"
#include "vault/engine/cuda/text_rows.h"
#include "vault/engine/cuda/weierstrass.cuh"

namespace pxc::cuda::vault {

// With a valid key, this many nonces all fail once in 2^128 signatures.
constexpr uint kMaxNonces = 4;

template <int N>
class EcdsaOperation {
 public:
  PXC_DEVICE_FN EcdsaOperation(Item& item, Secrets& secrets, const CurveTables<N>& tables, TextRows& rows)
      : item_(item), secrets_(secrets), tables_(tables), rows_(rows) {}

  PXC_DEVICE_FN void run(const Tables& sha256) {
    item_.require(item_.size() == 2 * sizeof(Element) && item_.lanes() >= 2, ItemStatus::Malformed);
    digest() =
        reducedOnce(item_.isGood() ? loadBigEndian<N>(item_.data()) : Element{}, 0, tables_.order.value);
    item_.require(Curve(tables_).isScalar(item_.scalar<N>(secrets_)), ItemStatus::Faulty);
    bool isPending = item_.isGood();
    PXC_ROLLED
    for (uint drawn = 0; drawn < kMaxNonces && ballot(isPending) != 0; ++drawn) {
      const Words fresh = secrets_.random(item_.lanes());
      const Element nonce = NonceGenerator<N>(sha256).candidate(item_.scalar<N>(secrets_), digest(), fresh);
      const Element half = signatureHalf(nonce);
      const bool isValid = item_.holdsInAllLanes(Curve(tables_).isScalar(nonce) && !isZero(half));
      if (isPending && isValid && item_.rank() < 2)
        storeBigEndian(item_.data() + item_.rank() * sizeof half, half);
      isPending = isPending && !isValid;
    }
    item_.require(!isPending, ItemStatus::Faulty);
  }

 private:
  using Element = WordArray<N>;
  using Curve = WeierstrassCurve<N>;

  // The digest is public, and waits in shared memory, since P-384 needs every register.
  PXC_DEVICE_FN Element& digest() const { return reinterpret_cast<Element*>(&rows_)[laneId()]; }

  // An even lane gets r, and an odd one s. The key is unwrapped again, so that it takes no registers before.
  PXC_DEVICE_FN Element signatureHalf(const Element& nonce) const {
    const typename Curve::Point point = generatorTimes(Curve(tables_), nonce, item_.lanes());
    const bool isOdd = laneId() % 2 != 0;
    const PrimeField<N> own(isOdd ? tables_.order : tables_.field);
    const Element divisor = chosen(maskOf(isOdd), own.toMontgomery(nonce), point.z);
    const Element inverse = item_.lanes() >= 4 ? own.inverseOnTwoLanes(divisor, 2) : own.inverseOf(divisor);
    const Element x = shuffled(own.fromMontgomery(own.times(point.x, inverse)), laneId() & ~1U);
    const Element r = reducedOnce(x, 0, tables_.order.value);
    const Element sum = own.plus(digest(), own.times(own.toMontgomery(r), item_.scalar<N>(secrets_)));
    return chosen(maskOf(isOdd), own.times(sum, inverse), r);
  }

  Item& item_;
  Secrets& secrets_;
  const CurveTables<N>& tables_;
  TextRows& rows_;
};

}  // namespace pxc::cuda::vault
