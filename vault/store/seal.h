// The tag over all of a store's records. An engine makes and checks it, so the host needs no key.
#pragma once

#include <functional>

#include "base/bytes.h"
#include "vault/engine/engine.h"

namespace pxc::vault {

// No key of a store needs this index, so a seal may be loaded there.
constexpr uint32_t kSealIndex = kKeyIndices - 1;

// Has an engine do a Wrap or a Load of one item, in place and at kSealIndex, and waits for its status.
using SealJob = std::function<ItemStatus(VaultOperation, KeyItem&)>;
// Nothing else may use the slot while the job is called.
SealJob sealJobOn(VaultEngine& engine, uint32_t slot);
// This suits a command that holds the master key anyway. The key must outlive the job.
SealJob sealJobOnHost(ByteView masterKey);

constexpr size_t kSealSize = 28;
// A seal is a nonce and a tag.
Bytes sealOf(ByteView body, const SealJob& job);
bool isSealOf(ByteView body, ByteView seal, const SealJob& job);

}  // namespace pxc::vault
