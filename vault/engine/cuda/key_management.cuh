// Wraps, generates, loads and rewraps keys. A whole warp works on one item.
#pragma once

#include "vault/engine/cuda/item.cuh"
#include "vault/engine/cuda/p256.cuh"
#include "vault/protocol/binding.h"

namespace pxc::cuda::vault {

// Returns the scalar's bytes, and writes the public point.
PXC_DEVICE_FN Words generateP256(KeyItem& to, Secrets& secrets, const VaultTables& tables) {
  Words scalar;
  do {
    scalar = secrets.random(32);
  } while (ballot(isScalar(limbsOf(scalar), tables)) == 0);
  const Point point = Curve(tables).generatorTimes(scalar, 32);
  const Modulus<SingleLane> field({}, limbsOf(tables.field.value));
  const Number coordinate = field.fromMontgomery(field.product(
      chosen(maskOf(laneId() == 0), point.x, point.y), inverseOf(point.z, field, tables.field)));
  if (laneId() < 2) storeBigEndian(&to.publicPoint[size_t{laneId()} * kChunkSize], wordsOf(coordinate));
  return reversedBytes(scalar);
}

PXC_DEVICE_FN void loadKey(const Item& item, const WrappedKey& key) {
  PXC_ROLLED
  for (uint row = 0; row < sizeof key; row += 16 * 32) {
    const uint at = row + 16 * laneId();
    if (at < sizeof key)
      store(reinterpret_cast<uint8_t*>(&item.key()) + at, load(reinterpret_cast<const uint8_t*>(&key) + at));
  }
}

PXC_DEVICE_FN void manageKey(VaultOperation operation, Item& item, Secrets& secrets,
                             const VaultTables& tables) {
  item.require(item.size() == sizeof(KeyItem) && item.lanes() == 32, ItemStatus::Malformed);
  if (ballot(item.isGood()) == 0) return;
  KeyItem& given = *reinterpret_cast<KeyItem*>(item.data());
  const KeyShape shape = KeyShape::of(given.key);
  const bool isGenerating = operation == VaultOperation::Generate;
  const bool isRewrapping = operation == VaultOperation::Rewrap;
  item.require(isPossibleKey(shape.kind, shape.size, shape.publicExponent) &&
                   (!isGenerating || shape.kind == KeyKind::Aes || shape.kind == KeyKind::P256),
               ItemStatus::Malformed);
  if (isRewrapping) item.require(secrets.hasNextMaster(), ItemStatus::WrongKey);
  if (ballot(item.isGood()) == 0) return;
  if (isRewrapping || operation == VaultOperation::Load) {
    item.require(isAuthentic(secrets, given.key, shape.size), ItemStatus::Forged);
    if (ballot(item.isGood()) == 0) return;
  }
  if (operation == VaultOperation::Load) {
    loadKey(item, given.key);
    return;
  }
  const uvec4 nonce = isRewrapping ? load(given.key.nonce) : halfOf(secrets.random(32), 0);
  MaterialBlock clear = loadBlock(given.key, laneId());
  if (isRewrapping) clear = crypted(secrets, nonce, clear, laneId(), shape.size);
  if (isGenerating)
    clear.first =
        ballot(shape.kind == KeyKind::Aes) != 0 ? secrets.random(32) : generateP256(given, secrets, tables);
  wrapInto(given.key, secrets.wrappingKey(isRewrapping), nonce, clear, shape.size);
}

}  // namespace pxc::cuda::vault
