// Reads --key where it may also name an age identity file.
#pragma once

#include <string>

#include "base/secret.h"

namespace pxc::app {

// Returns false for pixelcrypt:NAME, which the libraries look up in the vault.
bool namesKeyFile(const std::string& path);

// Returns the file's contents. If they are an identity under a passphrase, it asks for that and decrypts
// them.
Secret readKeysOrIdentities(const std::string& path);

}  // namespace pxc::app
