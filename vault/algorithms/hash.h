// The hashes that paddings are made with.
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
  // Allocates nothing, as OpenSSL 3.0's EVP calls do for each digest.
  void (*digest)(std::initializer_list<ByteView> parts, uint8_t* to);
};

// Null unless the number is of a hash.
const PaddingHash* paddingHash(uint32_t number);
// By any of OpenSSL's names for it. Null if there is none.
const PaddingHash* paddingHashNamed(const char* name);

}  // namespace pxc::vault
