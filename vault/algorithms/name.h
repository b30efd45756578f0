// What a key may be called, and how its name is bound to it.
#pragma once

#include <pixelcrypt/vault.h>

#include <string_view>

#include "vault/protocol/key.h"
#include "vault/protocol/text.h"

namespace pxc::vault {

// Throws PXC_ERROR_ARGUMENT with the rule, unless isKeyName().
void checkKeyName(std::string_view name);

// It is random, and so unique without asking the daemon.
uint64_t newObjectId();

// Returns the binding with the label for that name and type, which it needs before the key is wrapped or
// generated.
KeyBinding withLabel(KeyBinding binding, std::string_view name, pxc_vault_key_type type);

}  // namespace pxc::vault
