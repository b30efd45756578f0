// What a warp does with a task.
#pragma once

#include "vault/engine/cuda/aes_cbc.cuh"
#include "vault/engine/cuda/aes_gcm.cuh"
#include "vault/engine/cuda/aes_key_wrap.cuh"
#include "vault/engine/cuda/ecdh.cuh"
#include "vault/engine/cuda/ecdsa.cuh"
#include "vault/engine/cuda/file_key.cuh"
#include "vault/engine/cuda/key_management.cuh"
#include "vault/engine/cuda/pages.cuh"
#include "vault/engine/cuda/rsa.cuh"

namespace pxc::cuda::vault {

struct KeyNeed {
  KeyKind kind;
  uint32_t use;
};

// The use is 0 for an operation that takes no loaded key. The size of a curve's points tells the curve.
PXC_DEVICE_FN KeyNeed keyNeedOf(const Task& task) {
  using enum VaultOperation;
  const VaultOperation operation = task.operation;
  const KeyKind curve = task.chunks == kP384Chunks ? KeyKind::P384 : KeyKind::P256;
  if (operation == AesCbcEncrypt || operation == AesGcmEncrypt || operation == AesKeyWrap)
    return {KeyKind::Aes, kUseEncrypt};
  if (operation == AesCbcDecrypt || operation == AesGcmDecrypt || operation == AesKeyUnwrap)
    return {KeyKind::Aes, kUseDecrypt};
  if (operation == EcdsaSign) return {curve, kUseSign};
  if (operation == Derive) return {task.chunks == 1 ? KeyKind::X25519 : curve, kUseDerive};
  if (operation == RewrapFileKey) return {KeyKind::X25519, kUseDerive};
  if (operation == Ed25519Sign) return {KeyKind::Ed25519, kUseSign};
  if (operation == HmacSha256) return {KeyKind::Hmac, kUseSign};
  if (operation == RsaSign) return {KeyKind::Rsa, kUseSign};
  if (operation == RsaDecrypt || operation == RsaDecryptPkcs1) return {KeyKind::Rsa, kUseDecrypt};
  return {};
}

PXC_DEVICE_FN void useAesKey(VaultOperation operation, Item& item, const Secrets& secrets,
                             const VaultTables& tables, TextRows& rows) {
  using enum VaultOperation;
  if (operation == AesCbcEncrypt) {
    CbcOperation<false>(item, rows).run(secrets, tables);
  } else if (operation == AesCbcDecrypt) {
    CbcOperation<true>(item, rows).run(secrets, tables);
  } else if (operation == AesKeyWrap) {
    runKeyWrap<false>(item, secrets, tables, rows);
  } else if (operation == AesKeyUnwrap) {
    runKeyWrap<true>(item, secrets, tables, rows);
  } else if (operation == AesGcmEncrypt || operation == AesGcmDecrypt) {
    GcmOperation(item, secrets, tables).run(operation == AesGcmDecrypt);
  }
}

template <int N>
PXC_DEVICE_FN void useScalar(VaultOperation operation, Item& item, Secrets& secrets,
                             const CurveTables<N>& curve, const Tables& sha256, TextRows& rows) {
  if (operation == VaultOperation::EcdsaSign) {
    EcdsaOperation<N>(item, secrets, curve, rows).run(sha256);
  } else if (operation == VaultOperation::Derive) {
    deriveEcdh(item, secrets, curve);
  }
}

PXC_DEVICE_FN void useHmacKey(Item& item, const Secrets& secrets, const Tables& sha256) {
  item.require(item.size() >= kHmacSize, ItemStatus::Malformed);
  const MaterialBlock key = item.material(secrets);
  Hmac hmac(sha256);
  hmac.setKey(key.first, key.second);
  const Words mac = hmac.macOf(item.data() + kHmacSize, item.isGood() ? item.size() - kHmacSize : 0);
  if (item.isGood() && item.rank() == 0) storeWords(item.data(), mac);
}

PXC_DEVICE_FN void useKey(const Task& task, KeyNeed need, Item& item, Secrets& secrets,
                          const VaultTables& tables, TextRows& rows) {
  const KeyShape shape = item.admitKey(secrets, need.kind, need.use);
  if (need.kind == KeyKind::Rsa) {
    RsaOperation(item, secrets, task.chunks)
        .run(shape, tables, task.operation == VaultOperation::RsaDecryptPkcs1);
  } else if (need.kind == KeyKind::Aes) {
    useAesKey(task.operation, item, secrets, tables, rows);
  } else if (need.kind == KeyKind::P256) {
    useScalar(task.operation, item, secrets, tables.p256, tables.sha256, rows);
  } else if (need.kind == KeyKind::P384) {
    useScalar(task.operation, item, secrets, tables.p384, tables.sha256, rows);
  } else if (need.kind == KeyKind::Ed25519) {
    signEd25519(item, secrets, tables);
  } else if (need.kind == KeyKind::Hmac) {
    useHmacKey(item, secrets, tables.sha256);
  } else if (task.operation == VaultOperation::RewrapFileKey) {
    rewrapFileKey(item, secrets, tables);
  } else if (need.kind == KeyKind::X25519) {
    deriveX25519(item, secrets);
  }
}

PXC_DEVICE_FN void serve(const Task& task, uint64_t nonceHint, VaultSlot* slots, WrappedKey* keys,
                         Secrets& secrets, const VaultTables& tables, TextRows& rows) {
  using enum VaultOperation;
  if (task.operation == SealPage || task.operation == OpenPage) {
    servePage(task, nonceHint, slots, keys, secrets);
    return;
  }
  Item item(task, Item::fetch(task, slots), slots, keys);
  if (const KeyNeed need = keyNeedOf(task); need.use != 0) {
    useKey(task, need, item, secrets, tables, rows);
  } else if ((task.operation >= Wrap && task.operation <= Load) || task.operation == Rewrap) {
    manageKey(task.operation, item, secrets, tables);
  } else {
    item.require(false, ItemStatus::Malformed);
  }
  item.report();
}

}  // namespace pxc::cuda::vault
