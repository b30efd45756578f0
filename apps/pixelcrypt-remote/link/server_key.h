// The Ed25519 public key by which viewers know a server, written as pxchost1...
#pragma once

#include <openssl/evp.h>

#include <array>
#include <optional>

#include "base/bytes.h"

namespace pxc::remote {

using ServerKey = std::array<uint8_t, 32>;

// Returns nothing unless the key is an Ed25519 key.
std::optional<ServerKey> serverKeyOf(const EVP_PKEY* key);
std::string textOfServerKey(const ServerKey& key);
// Throws PXC_ERROR_ARGUMENT, which does not repeat the text.
ServerKey parseServerKey(std::string_view text);

}  // namespace pxc::remote
