// The server's Ed25519 private key, in a PEM file.
#pragma once

#include <openssl/evp.h>

#include <string>

#include "base/owned.h"

namespace pxc::remote {

using HostKey = Owned<EVP_PKEY, EVP_PKEY_free>;

// Makes the file, readable by its owner alone, if there is none. Throws PXC_ERROR_WRONG_KEY for one that
// holds no such key.
HostKey openHostKey(const std::string& path);

}  // namespace pxc::remote
