// The vault's keys, for code that other programs load. Failures throw the client's message.
#pragma once

#include <openssl/evp.h>
#include <pixelcrypt/vault.h>

#include "base/bytes.h"
#include "base/owned.h"
#include "vault/client/batch.h"

namespace pxc::plugin {

using PublicKey = Owned<EVP_PKEY, EVP_PKEY_free>;

inline ByteView encodedPublicKey(const pxc_vault_key_info& key) {
  return {key.public_key, key.public_key_size};
}
PublicKey publicKeyOf(OSSL_LIB_CTX* library, ByteView subjectPublicKeyInfo);

// It is thread-safe, and both sides of a fork may use it.
class Keyring {
 public:
  explicit Keyring(const pxc_vault_options* options);

  // See Client::keepConnector().
  void keepConnector();

  // These two know only key pairs.
  pxc_vault_key_info find(const std::string& name) const;
  std::vector<pxc_vault_key_info> list() const;
  // Returns how much it wrote.
  size_t run(const vault::Call& call, pxc_vault_key key, ByteView input, MutableBytes output) const;
  vault::Client& client() const { return *vault_; }

 private:
  Owned<pxc_vault, pxc_vault_destroy> vault_;
};

}  // namespace pxc::plugin
