// Wraps, generates, loads and rewraps keys. A whole warp works on one item.
#pragma once

#include "vault/engine/cuda/ed25519.cuh"
#include "vault/engine/cuda/weierstrass.cuh"
#include "vault/engine/cuda/x25519.cuh"
#include "vault/protocol/binding.h"

namespace pxc::cuda::vault {

template <int N>
PXC_DEVICE_FN MaterialBlock generateScalar(KeyItem& to, Secrets& secrets, const CurveTables<N>& tables) {
  const WeierstrassCurve<N> curve(tables);
  WordArray<N> scalar;
  do {
    const Words first = secrets.random(32);
    scalar = leadingWords<N>(first, secrets.random(32));
  } while (ballot(curve.isScalar(scalar)) == 0);
  const auto point = generatorTimes(curve, scalar, 32);
  const WordArray<N> coordinate = curve.fromMontgomery(
      curve.times(chosen(maskOf(laneId() == 0), point.x, point.y), curve.inverseOf(point.z)));
  if (laneId() < 2) storeBigEndian(&to.publicPoint[laneId() * sizeof coordinate], coordinate);
  const WordArray<N> bytes = reversedBytes(scalar);
  return {wordsOf(blockAt(bytes, 0), blockAt(bytes, 1)), wordsOf(blockAt(bytes, N / 4 - 1), uvec4(0))};
}

// Returns the material, and writes any public half.
PXC_DEVICE_FN MaterialBlock generateKey(KeyKind kind, KeyItem& to, Secrets& secrets,
                                        const VaultTables& tables) {
  if (ballot(kind == KeyKind::P256) != 0) return generateScalar(to, secrets, tables.p256);
  if (ballot(kind == KeyKind::P384) != 0) return generateScalar(to, secrets, tables.p384);
  MaterialBlock material{secrets.random(32), secrets.random(32)};
  if (ballot(kind == KeyKind::Ed25519) != 0) {
    material.second = encodedMultiple(tables, ExpandedKey::of(material.first, tables.sha512).scalar, 32);
  } else if (ballot(kind == KeyKind::X25519) != 0) {
    material.second = Ladder::product(material.first, {{kX25519Base}});
  } else {
    return material;
  }
  if (laneId() == 0) storeWords(to.publicPoint, material.second);
  return material;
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
                   (!isGenerating || (shape.kind != KeyKind::Rsa && shape.kind != KeyKind::Seal)),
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
  const uvec4 nonce = isRewrapping ? load(given.key.nonce) : blockAt(secrets.random(32), 0);
  MaterialBlock clear = loadBlock(given.key, laneId());
  if (isRewrapping) clear = crypted(secrets, nonce, clear, laneId(), shape.size);
  if (isGenerating) clear = generateKey(shape.kind, given, secrets, tables);
  wrapInto(given.key, secrets.wrappingKey(isRewrapping), nonce, clear, shape.size);
}

}  // namespace pxc::cuda::vault
