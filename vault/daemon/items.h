// Turns a batch's entries into an engine's items, and finished items into results.
#pragma once

#include "vault/algorithms/padding.h"
#include "vault/daemon/key_table.h"
#include "vault/daemon/request.h"

namespace pxc::vault {

constexpr Verdict kNoCapacity{PXC_ERROR_LIMIT, kOutputTooSmall};
// No item but RSA's is longer than its entry by more than this, with its padding.
constexpr uint32_t kMaxItemOverhead = 96;

// One message of a batch, whose key allows the operation.
struct ItemContext {
  const Request& request;
  const KeyEntry& key;
  const Entry& entry;
};

struct ItemCodec {
  // Shortens `item` from all the room that is left to what it has filled, which is nothing if the engine is
  // not needed. The client may be changing the input, so each byte is read once.
  Verdict (*fill)(const ItemContext& message, ByteView input, MutableBytes& item);
  // Shortens `item` to the result, which it may move within the item or to `spare`.
  Verdict (*extract)(const ItemContext& message, MutableBytes& item,
                     std::span<uint8_t, kMaxEcdsaDerSize> spare);
};

// The operation must be a batch operation.
ItemCodec itemCodecOf(Operation operation);

}  // namespace pxc::vault
