// Sends any number of messages through the ring, a slot's worth at a time and many slots at once.
#pragma once

#include "vault/client/call.h"
#include "vault/client/client.h"

namespace pxc::vault {

// Gives every message its status, and then throws the first failure. Only GCM takes associated data.
void runBatch(Client& client, const Call& call, std::span<pxc_vault_message> messages,
              const pxc_vault_bytes* associated = nullptr);

}  // namespace pxc::vault
