// What all the messages of a batch have in common.
#pragma once

#include "vault/protocol/ring.h"

namespace pxc::vault {

struct Call {
  Operation operation;
  Bytes parameters;

  bool operator==(const Call&) const = default;
};

Call signingCall(const pxc_vault_signing& signing);
Call wrappingCall(Operation operation, const pxc_vault_wrapping& wrapping);
Call oaepCall(const pxc_vault_oaep& oaep);

}  // namespace pxc::vault
