// Key wrapping on the host, in the format that every engine uses.
#pragma once

#include <optional>

#include "base/secret.h"
#include "vault/protocol/key.h"

namespace pxc::vault {

// Wraps the material, which has binding.size bytes, under a random nonce.
WrappedKey wrapKey(ByteView masterKey, const KeyBinding& binding, ByteView material);
// Wraps the material with the key's present binding and nonce. The nonce must be new to this master key.
void wrapInPlace(ByteView masterKey, WrappedKey& key, ByteView material);
// Returns the material, or none if the tag is wrong.
std::optional<Secret> unwrapKey(ByteView masterKey, const WrappedKey& key);

}  // namespace pxc::vault
