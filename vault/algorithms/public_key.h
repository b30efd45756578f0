// What the daemon needs to know of a key's public half.
#pragma once

#include <openssl/types.h>
#include <pixelcrypt/vault.h>

#include <optional>

#include "base/bytes.h"
#include "vault/protocol/key.h"

namespace pxc::vault {

struct PssLimits {
  pxc_vault_hash hash;
  pxc_vault_hash mgf1Hash;
  uint32_t leastSaltSize;
};

struct PublicFacts {
  pxc_vault_key_type type;
  uint32_t bits;
  Bytes modulus;                 // RSA: big-endian, with no zero in front, so as long as a signature
  uint32_t publicExponent;       // RSA
  std::optional<PssLimits> pss;  // of an RSA-PSS key that has parameters
};

// Throws PXC_ERROR_UNSUPPORTED, naming what the vault cannot hold.
PublicFacts publicFactsOf(const EVP_PKEY* key);
// Of a SubjectPublicKeyInfo in DER. Throws the same, or PXC_ERROR_FORMAT.
PublicFacts publicFactsOf(ByteView publicKey);
// The same, where an AES key has no public key. Throws PXC_ERROR_FORMAT unless the three describe one key.
PublicFacts publicFactsOf(pxc_vault_key_type type, const KeyBinding& binding, ByteView publicKey);

// The SubjectPublicKeyInfo of KeyItem::publicPoint. Throws PXC_ERROR_FORMAT if it is not on the curve.
Bytes p256PublicKey(std::span<const uint8_t, 64> point);

}  // namespace pxc::vault
