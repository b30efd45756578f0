// A client's request, copied out of shared memory and then validated.
#pragma once

#include "vault/client/control.h"
#include "vault/protocol/protocol.h"

namespace pxc::vault {

// The arguments of a query or a change. Each operation uses only some of them.
struct RequestArguments {
  std::string name;               // not validated yet
  std::optional<uint32_t> owner;  // if the name had one in front
  pxc_vault_key_type type;
  uint32_t bits;
  KeyBinding binding;  // with no label, and a size of at most kMaxMaterial
  Bytes publicKey;
  Grantee grantee;
  uint32_t granteeId;
  std::optional<ForkToken> forkToken;
  bool force;
  ObjectName after;
  ObjectChange objects;
};

struct Request : NonCopyable {
  Operation operation{};
  // The number of entries or pages. A batch's entries fit in a slot's data, and their sizes are valid for the
  // operation.
  uint32_t count = 0;
  std::array<Entry, kMaxEntries> entries{};
  pxc_vault_signing signing{};
  pxc_vault_oaep oaep{};  // its label is in the parameters
  pxc_vault_wrapping wrapping{};
  std::array<PageLabel, kMaxPages> labels{};  // for `count` pages, which are in the slot's data
  RequestArguments arguments{};
  std::array<uint8_t, kMaxParameterSize> parameters{};
};

// Reads each byte of the slot at most once, so the client may be changing it. Throws PXC_ERROR_ARGUMENT, or
// PXC_ERROR_UNSUPPORTED for a later release's operation.
void readRequest(const RingSlot& slot, const Welcome& welcome, Request& request);

}  // namespace pxc::vault
