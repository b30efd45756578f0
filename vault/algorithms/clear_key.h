// A private key on its way into the vault.
#pragma once

#include <openssl/types.h>
#include <pixelcrypt/vault.h>

#include "base/secret.h"
#include "vault/algorithms/binding.h"

namespace pxc::vault {

struct ClearKey {
  pxc_vault_key_type type;
  KeyBinding binding;  // with no label: see named()
  Secret material;     // of binding.size bytes
  Bytes publicKey;     // SubjectPublicKeyInfo in DER
};

// Throws PXC_ERROR_UNSUPPORTED, naming what the vault cannot hold, or PXC_ERROR_FORMAT if the key's numbers
// do not belong together.
ClearKey clearKeyOf(EVP_PKEY* key);
// Of 2,048 to 4,096 bits; otherwise PXC_ERROR_KEY_SIZE.
ClearKey generateRsa(uint32_t bits);

}  // namespace pxc::vault
