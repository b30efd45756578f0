// An X25519 key of the vault, as an age identity.
#pragma once

#include <memory>

#include "age/held_identity.h"
#include "vault/protocol/descriptions.h"

namespace pxc::vault {

// Whether a path that was given for an identity file is pixelcrypt:NAME.
bool namesVaultKey(std::string_view path);

// Asks the daemon that the environment names. Throws PXC_ERROR_WRONG_KEY unless it has such an X25519 key.
std::shared_ptr<const age::HeldIdentity> findIdentity(std::string_view path);

// The key must be an X25519 key.
age::Recipient recipientOf(const KeyDescription& key);

}  // namespace pxc::vault
