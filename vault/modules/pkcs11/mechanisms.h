// The mechanisms of the token, and their parameters in the vault's terms.
#pragma once

#include <pixelcrypt/vault.h>

#include <optional>

#include "vault/modules/pkcs11/cryptoki.h"
#include "vault/protocol/descriptions.h"

namespace pxc::pkcs11 {

enum class Scheme {
  Pkcs1,
  Pss,
  Ecdsa,
  EdDsa,
  Hmac,
  Oaep,
  Gcm,
  KeyWrap,
  Ecdh,
  Digest,
  RsaGeneration,
  EcGeneration,
  Curve25519Generation,
  AesGeneration,
  SecretGeneration
};

struct Mechanism {
  CK_MECHANISM_TYPE type;
  Scheme scheme;
  pxc_vault_hash hash;  // the message's hash; none if the caller has hashed it

  CK_MECHANISM_INFO info() const;
  // CKR_OK if the key can be used with it for that purpose, which is CKF_SIGN, CKF_DECRYPT, CKF_UNWRAP or
  // CKF_DERIVE, or for its inverse.
  CK_RV suits(const vault::KeyDescription& key, CK_FLAGS purpose) const;
};

std::span<const Mechanism> mechanisms();
const Mechanism& findMechanism(CK_MECHANISM_TYPE type);

void requireNoParameters(const CK_MECHANISM& request);

// The key must suit the mechanism, which is not HMAC.
pxc_vault_signing signingOf(const CK_MECHANISM& request, const vault::KeyDescription& key);
// Returns none for PKCS#1 v1.5. The label points into the caller's memory.
std::optional<pxc_vault_oaep> oaepOf(const CK_MECHANISM& request);

// The views point into the caller's memory.
struct GcmParameters {
  ByteView nonce;
  ByteView associated;
};
GcmParameters gcmOf(const CK_MECHANISM& request);

struct EcdhParameters {
  pxc_vault_hash kdfHash;  // X9.63's; none for the raw secret
  ByteView sharedInfo;
  ByteView peer;
};
EcdhParameters ecdhOf(const CK_MECHANISM& request);

}  // namespace pxc::pkcs11
