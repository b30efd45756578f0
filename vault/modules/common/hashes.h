// The hashes that the vault knows, as OpenSSL names them.
#pragma once

#include <openssl/evp.h>
#include <pixelcrypt/vault.h>

#include "base/bytes.h"
#include "base/owned.h"
#include "vault/protocol/hashes.h"

namespace pxc::plugin {

// Accepts any of OpenSSL's names; an empty one means no hash. Throws PXC_ERROR_UNSUPPORTED for a hash that
// the vault lacks.
pxc_vault_hash hashNamed(OSSL_LIB_CTX* library, const std::string& name);

// Fills `key` by the key derivation function of ANSI X9.63, which ECDH has in CMS and PKCS#11.
void deriveX963(OSSL_LIB_CTX* library, const std::string& hash, ByteView secret, ByteView sharedInfo,
                MutableBytes key);

// Hashes a message piece by piece.
class Hasher {
 public:
  Hasher(OSSL_LIB_CTX* library, const std::string& name);
  Hasher(const Hasher& other);
  Hasher& operator=(const Hasher&) = delete;

  bool isA(const std::string& name) const;
  void update(ByteView piece);
  Bytes finish();

 private:
  Owned<EVP_MD_CTX, EVP_MD_CTX_free> context_{EVP_MD_CTX_new()};
};

}  // namespace pxc::plugin
