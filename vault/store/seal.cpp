#include "vault/store/seal.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/host_crypto.h"
#include "vault/engine/software/wrapping.h"

namespace pxc::vault {
namespace {

static_assert(kSealSize == sizeof(WrappedKey::nonce) + sizeof(WrappedKey::tag));

KeyItem sealItemFor(ByteView body) {
  Bytes text;
  append(text, viewOf("pixelcrypt vault body"));
  append(text, sha256(body));
  KeyItem item{};
  item.key.binding.kind = KeyKind::Seal;
  std::ranges::copy(sha256(text), item.key.binding.label);
  return item;
}

void requireSealDone(ItemStatus status) {
  if (status == ItemStatus::Done) return;
  fail(PXC_ERROR_DEVICE, "the engine failed on the store's seal, with status {}; restart the daemon",
       static_cast<uint32_t>(status));
}

}  // namespace

SealJob sealJobOn(VaultEngine& engine, uint32_t slot) {
  return [&engine, slot](VaultOperation operation, KeyItem& item) {
    VaultSlot& job = engine.slot(slot);
    job.items[0] = {kSealIndex, 0, sizeof item, ItemStatus::Pending};
    std::memcpy(job.data, &item, sizeof item);
    engine.run(slot, operation, 1);
    std::memcpy(&item, job.data, sizeof item);
    return job.items[0].status;
  };
}

SealJob sealJobOnHost(ByteView masterKey) {
  return [masterKey](VaultOperation operation, KeyItem& item) {
    if (operation == VaultOperation::Load)
      return unwrapKey(masterKey, item.key) ? ItemStatus::Done : ItemStatus::Forged;
    item.key = wrapKey(masterKey, item.key.binding, {});
    return ItemStatus::Done;
  };
}

Bytes sealOf(ByteView body, const SealJob& job) {
  KeyItem item = sealItemFor(body);
  requireSealDone(job(VaultOperation::Wrap, item));
  Bytes seal;
  append(seal, item.key.nonce);
  append(seal, item.key.tag);
  return seal;
}

bool isSealOf(ByteView body, ByteView seal, const SealJob& job) {
  if (seal.size() != kSealSize) return false;
  KeyItem item = sealItemFor(body);
  std::ranges::copy(seal.first(sizeof item.key.nonce), item.key.nonce);
  std::ranges::copy(seal.last(sizeof item.key.tag), item.key.tag);
  const ItemStatus status = job(VaultOperation::Load, item);
  if (status == ItemStatus::Forged) return false;
  requireSealDone(status);
  return true;
}

}  // namespace pxc::vault
