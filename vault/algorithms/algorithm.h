// What the host needs of a key's algorithm. Each algorithm has one file, which defines its method table.
#pragma once

#include <optional>
#include <string>

#include "base/secret.h"
#include "vault/algorithms/openssl.h"
#include "vault/protocol/key_types.h"

namespace pxc::vault {

struct PssLimits {
  pxc_vault_hash hash;
  pxc_vault_hash mgf1Hash;
  uint32_t minSaltSize;
};

// What the daemon knows of a key without its secret.
struct KeyProperties {
  pxc_vault_key_type type;
  uint32_t bits;
  Bytes modulus;                 // RSA: big-endian with no leading zero, so as long as a signature
  uint32_t publicExponent;       // RSA
  std::optional<PssLimits> pss;  // set for an RSA-PSS key that has parameters
};

// A key in plaintext, on its way into the vault.
struct ClearKey {
  pxc_vault_key_type type;
  KeyBinding binding;  // its label is zero: see withLabel()
  Secret material;     // binding.size bytes
  Bytes publicKey;     // SubjectPublicKeyInfo in DER
};

// A method is null where it does not apply.
struct Algorithm {
  // The binding that a new key of that type has, with a zero label. None if its material cannot have that
  // size, which counts only where the key's own size does not fix it.
  std::optional<KeyBinding> (*binding)(const KeyProperties& properties, uint32_t materialSize);

  // These three convert a key pair from and to OpenSSL's. The last returns null for invalid material.
  KeyProperties (*properties)(const EVP_PKEY* key, pxc_vault_key_type type);
  ClearKey (*clearKey)(EVP_PKEY* key, const KeyProperties& properties);
  OpenSslKey (*privateKey)(ByteView material, uint32_t publicExponent);

  // For keys that engines generate: the software engine's generator, and the SubjectPublicKeyInfo of the
  // point at the start of KeyItem::publicPoint, which any engine writes.
  void (*generateInEngine)(MutableBytes material, MutableBytes publicPoint);
  Bytes (*encodePublicPoint)(ByteView point);
  // For keys that engines cannot generate, and that the client therefore generates and imports.
  ClearKey (*generateInClient)(uint32_t bits);
};

// A seal has no methods. Throws PXC_ERROR_ARGUMENT for an unknown kind.
const Algorithm& algorithmOf(KeyKind kind);
inline const Algorithm& algorithmOf(pxc_vault_key_type type) { return algorithmOf(keyType(type).kind); }

// Whether any key, or a seal, can have the binding's kind, size and exponent.
bool isPossible(const KeyBinding& binding);

// Throws PXC_ERROR_UNSUPPORTED, naming what the vault cannot hold.
KeyProperties keyPropertiesOf(const EVP_PKEY* key);
// Takes a SubjectPublicKeyInfo in DER, and may also throw PXC_ERROR_FORMAT.
KeyProperties keyPropertiesOf(ByteView publicKey);
// Also takes a symmetric key, whose public key is empty. Throws PXC_ERROR_FORMAT unless the three arguments
// describe one key.
KeyProperties keyPropertiesOf(pxc_vault_key_type type, const KeyBinding& binding, ByteView publicKey);
// Throws PXC_ERROR_UNSUPPORTED as keyPropertiesOf() does, or PXC_ERROR_FORMAT if the key is inconsistent.
ClearKey clearKeyOf(EVP_PKEY* key);

// The algorithms' files share these two errors: PXC_ERROR_UNSUPPORTED and PXC_ERROR_FORMAT.
[[noreturn]] void refuseKey(const std::string& what);
void checkConsistency(EVP_PKEY* key);

}  // namespace pxc::vault
