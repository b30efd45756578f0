// What a warp does with a task.
#pragma once

#include "vault/engine/cuda/aes_cbc.cuh"
#include "vault/engine/cuda/ecdsa.cuh"
#include "vault/engine/cuda/key_management.cuh"
#include "vault/engine/cuda/pages.cuh"
#include "vault/engine/cuda/rsa.cuh"

namespace pxc::cuda::vault {

PXC_DEVICE_FN void useKey(const Task& task, Item& item, Secrets& secrets, const VaultTables& tables,
                          TextRows& rows) {
  using enum VaultOperation;
  const VaultOperation operation = task.operation;
  const bool isAes = operation == AesCbcEncrypt || operation == AesCbcDecrypt;
  const bool isDecrypting =
      operation == AesCbcDecrypt || operation == RsaDecrypt || operation == RsaDecryptPkcs1;
  const KeyShape shape = item.admitKey(secrets,
                                       isAes                    ? KeyKind::Aes
                                       : operation == EcdsaSign ? KeyKind::P256
                                                                : KeyKind::Rsa,
                                       isDecrypting ? kUseDecrypt
                                       : isAes      ? kUseEncrypt
                                                    : kUseSign);
  if (operation == AesCbcEncrypt) {
    CbcOperation<false>(item, rows).run(secrets, tables, shape);
  } else if (operation == AesCbcDecrypt) {
    CbcOperation<true>(item, rows).run(secrets, tables, shape);
  } else if (operation == EcdsaSign) {
    signEcdsa(item, secrets, tables, shape);
  } else {
    RsaOperation(item, secrets, task.chunks).run(shape, tables, operation == RsaDecryptPkcs1);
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
  if ((task.operation >= AesCbcEncrypt && task.operation <= EcdsaSign) || task.operation == RsaDecryptPkcs1) {
    useKey(task, item, secrets, tables, rows);
  } else if ((task.operation >= Wrap && task.operation <= Load) || task.operation == Rewrap) {
    manageKey(task.operation, item, secrets, tables);
  } else {
    item.require(false, ItemStatus::Malformed);
  }
  item.report();
}

}  // namespace pxc::cuda::vault
