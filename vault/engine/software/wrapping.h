// Wrapping on the host, with the bytes that every engine makes.
#pragma once

#include <optional>

#include "base/secret.h"
#include "vault/protocol/key.h"

namespace pxc::vault {

// Under a random nonce. The material has binding.size bytes.
WrappedKey wrapKey(ByteView masterKey, const KeyBinding& binding, ByteView material);
// Under the binding and the nonce that the key has, which must be new to this master key.
void wrapInPlace(ByteView masterKey, WrappedKey& key, ByteView material);
// The material, or none if the tag is wrong.
std::optional<Secret> unwrapKey(ByteView masterKey, const WrappedKey& key);

}  // namespace pxc::vault
