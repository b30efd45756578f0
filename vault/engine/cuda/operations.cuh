// What a warp does with a task.
#pragma once

#include "vault/engine/cuda/aes_cbc.cuh"
#include "vault/engine/cuda/ecdsa.cuh"
#include "vault/engine/cuda/key_management.cuh"
#include "vault/engine/cuda/pages.cuh"
#include "vault/engine/cuda/rsa.cuh"

namespace pxc::cuda::vault {

struct KeyNeed {
  KeyKind kind;
  uint32_t use;
};

// The use is 0 for an operation that takes no loaded key.
PXC_DEVICE_FN KeyNeed keyNeedOf(VaultOperation operation) {
  using enum VaultOperation;
  if (operation == AesCbcEncrypt) return {KeyKind::Aes, kUseEncrypt};
  if (operation == AesCbcDecrypt) return {KeyKind::Aes, kUseDecrypt};
  if (operation == EcdsaSign) return {KeyKind::P256, kUseSign};
  if (operation == RsaSign) return {KeyKind::Rsa, kUseSign};
  if (operation == RsaDecrypt || operation == RsaDecryptPkcs1) return {KeyKind::Rsa, kUseDecrypt};
  return {};
}

PXC_DEVICE_FN void useKey(const Task& task, KeyNeed need, Item& item, Secrets& secrets,
                          const VaultTables& tables, TextRows& rows) {
  using enum VaultOperation;
  const KeyShape shape = item.admitKey(secrets, need.kind, need.use);
  if (task.operation == AesCbcEncrypt) {
    CbcOperation<false>(item, rows).run(secrets, tables, shape);
  } else if (task.operation == AesCbcDecrypt) {
    CbcOperation<true>(item, rows).run(secrets, tables, shape);
  } else if (task.operation == EcdsaSign) {
    signEcdsa(item, secrets, tables, shape);
  } else if (need.kind == KeyKind::Rsa) {
    RsaOperation(item, secrets, task.chunks).run(shape, tables, task.operation == RsaDecryptPkcs1);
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
  if (const KeyNeed need = keyNeedOf(task.operation); need.use != 0) {
    useKey(task, need, item, secrets, tables, rows);
  } else if ((task.operation >= Wrap && task.operation <= Load) || task.operation == Rewrap) {
    manageKey(task.operation, item, secrets, tables);
  } else {
    item.require(false, ItemStatus::Malformed);
  }
  item.report();
}

}  // namespace pxc::cuda::vault
