// ECDSA on P-256.
//
// Layout: an item has two lanes or more. After the point, the even ones invert its z modulo the field's
// prime, while the odd ones invert the nonce modulo the order. Timing: see p256.cuh. A nonce is drawn again
// once in 2^32 times, which tells nothing of the one that is used.
#pragma once

#include "vault/engine/cuda/item.cuh"
#include "vault/engine/cuda/nonce.cuh"
#include "vault/engine/cuda/p256.cuh"

namespace pxc::cuda::vault {

// With a valid key, this many nonces all fail once in 2^128 signatures.
constexpr uint kMaxNonces = 4;

// An even lane gets r, and an odd one s.
PXC_DEVICE_FN Number signatureHalf(const VaultTables& tables, uint lanes, const Number& secret,
                                   const Number& digest, const Words& nonce) {
  const Point point = Curve(tables).generatorTimes(nonce, lanes);
  const bool isOdd = laneId() % 2 != 0;
  const CurveModulus& constants = isOdd ? tables.order : tables.field;
  const Modulus<SingleLane> own({}, limbsOf(constants.value));
  const Number radixSquare = limbsOf(constants.radixSquare);
  const Number inverse =
      inverseOf(chosen(maskOf(isOdd), own.product(limbsOf(nonce), radixSquare), point.z), own, constants);

  const Number x = shuffled(own.fromMontgomery(own.product(point.x, inverse)), laneId() & ~1U);
  const Number r = Modulus<SingleLane>({}, limbsOf(tables.order.value)).reduced(x);
  const Number sum = normalized(SingleLane{}, digest + own.product(own.product(r, radixSquare), secret));
  return chosen(maskOf(isOdd), own.reduced(own.product(sum, inverse)), r);
}

PXC_DEVICE_FN void signEcdsa(Item& item, Secrets& secrets, const VaultTables& tables, const KeyShape& shape) {
  item.require(item.size() == kEcdsaItemSize, ItemStatus::Malformed);
  const Words secret = unwrapped(secrets, item.key(), 0, shape.size).first;
  const Words digest = wordsOf(Modulus<SingleLane>({}, limbsOf(tables.order.value))
                                   .reduced(limbsOf(item.isGood() ? loadBigEndian(item.data()) : Words{})));
  item.require(isScalar(limbsOf(reversedBytes(secret)), tables), ItemStatus::Faulty);
  bool isPending = item.isGood();
  PXC_ROLLED
  for (uint drawn = 0; drawn < kMaxNonces && ballot(isPending) != 0; ++drawn) {
    const Words fresh = secrets.random(item.lanes());
    const Words nonce =
        reversedBytes(NonceGenerator(tables.sha256).candidate(secret, reversedBytes(digest), fresh));
    const Number half =
        signatureHalf(tables, item.lanes(), limbsOf(reversedBytes(secret)), limbsOf(digest), nonce);
    const bool isValid = item.holdsInAllLanes(isScalar(limbsOf(nonce), tables) && !isZero(half));
    if (isPending && isValid && item.rank() < 2)
      storeBigEndian(item.data() + size_t{item.rank()} * kChunkSize, wordsOf(half));
    isPending = isPending && !isValid;
  }
  item.require(!isPending, ItemStatus::Faulty);
}

}  // namespace pxc::cuda::vault
