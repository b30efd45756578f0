// The one binding that a key of each type and size has. The labels are zero: see named().
#pragma once

#include <pixelcrypt/vault.h>

#include "vault/protocol/key.h"

namespace pxc::vault {

KeyKind kindOfType(pxc_vault_key_type type);

// Of 128, 192 or 256 bits; otherwise PXC_ERROR_KEY_SIZE.
KeyBinding aesBinding(uint32_t bits);
KeyBinding p256Binding();
KeyBinding rsaBinding(pxc_vault_key_type type, uint32_t materialSize, uint32_t publicExponent);

// Whether any key, or a seal, can have its kind, size and exponent.
bool isPossible(const KeyBinding& binding);

}  // namespace pxc::vault
