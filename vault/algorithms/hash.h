// The hashes that RSA's paddings use.
#pragma once

#include <openssl/types.h>
#include <pixelcrypt/vault.h>

#include <initializer_list>

#include "base/bytes.h"
#include "vault/protocol/hashes.h"

namespace pxc::vault {

struct PaddingHash {
  pxc_vault_hash id;
  size_t size;
  Bytes digestInfoPrefix;  // what PKCS#1 v1.5 puts before a digest
  const EVP_MD* method;
  // This allocates nothing, whereas OpenSSL 3.0's EVP calls allocate for each digest.
  void (*digest)(std::initializer_list<ByteView> parts, uint8_t* to);
};

// Returns null unless the number is a pxc_vault_hash that names a hash.
const PaddingHash* paddingHash(uint32_t number);
// Accepts any of OpenSSL's names for the hash. Returns null if the vault lacks it.
const PaddingHash* paddingHashNamed(const char* name);

}  // namespace pxc::vault
