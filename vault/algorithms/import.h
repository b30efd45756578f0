// Reads private key files: PKCS#1, SEC1 or PKCS#8, in PEM or DER, encrypted or not, and OpenSSH's Ed25519
// keys.
#pragma once

#include "vault/algorithms/algorithm.h"
#include "vault/algorithms/passphrase.h"

namespace pxc::vault {

// A caller need read only one byte more than this.
constexpr size_t kMaxKeyFileSize = kMiB;

// Returns the file's one private key, and skips certificates, parameters and text around it. Throws what
// clearKeyOf() does, PXC_ERROR_LIMIT, PXC_ERROR_FORMAT, or PXC_ERROR_WRONG_KEY for a wrong passphrase.
ClearKey importKey(ByteView file, const PassphraseSource& passphrase);

}  // namespace pxc::vault
