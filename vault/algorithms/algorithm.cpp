#include "vault/algorithms/algorithm.h"

#include <openssl/err.h>
#include <openssl/x509.h>

#include "vault/algorithms/aes.h"
#include "vault/algorithms/curve25519.h"
#include "vault/algorithms/ec.h"
#include "vault/algorithms/hmac.h"
#include "vault/algorithms/rsa.h"
#include "vault/protocol/binding.h"

namespace pxc::vault {
namespace {

std::string typeNameOf(const EVP_PKEY* key) {
  if (EVP_PKEY_is_a(key, "Ed448") == 1) return "Ed448";
  const char* name = EVP_PKEY_get0_type_name(key);
  return name != nullptr ? name : "unknown";
}

}  // namespace

const Algorithm& algorithmOf(KeyKind kind) {
  static constexpr Algorithm kSeal{};
  switch (kind) {
    case KeyKind::Aes:
      return kAesAlgorithm;
    case KeyKind::Rsa:
      return kRsaAlgorithm;
    case KeyKind::P256:
      return kP256Algorithm;
    case KeyKind::P384:
      return kP384Algorithm;
    case KeyKind::Ed25519:
      return kEd25519Algorithm;
    case KeyKind::X25519:
      return kX25519Algorithm;
    case KeyKind::Hmac:
      return kHmacAlgorithm;
    case KeyKind::Seal:
      return kSeal;
  }
  fail(PXC_ERROR_ARGUMENT, "unknown key kind {}", static_cast<uint32_t>(kind));
}

bool isPossible(const KeyBinding& binding) {
  return isPossibleKey(binding.kind, binding.size, binding.publicExponent);
}

KeyProperties keyPropertiesOf(const EVP_PKEY* key) {
  for (const KeyTypeInfo& type : kKeyTypes) {
    if (type.hasPublicKey() && EVP_PKEY_is_a(key, type.openSslName) == 1)
      return algorithmOf(type.kind).properties(key, type.id);
  }
  refuseKey("a key of the type " + typeNameOf(key));
}

KeyProperties keyPropertiesOf(ByteView publicKey) {
  const uint8_t* next = publicKey.data();
  const bool fits = !publicKey.empty() && publicKey.size() <= PXC_VAULT_MAX_PUBLIC_KEY;
  const OpenSslKey key(fits ? d2i_PUBKEY(nullptr, &next, static_cast<long>(publicKey.size())) : nullptr);
  ERR_clear_error();
  if (!key || next != publicKey.data() + publicKey.size()) {
    fail(PXC_ERROR_FORMAT, "the public key is not a SubjectPublicKeyInfo of up to {} bytes",
         PXC_VAULT_MAX_PUBLIC_KEY);
  }
  return keyPropertiesOf(key.get());
}

KeyProperties keyPropertiesOf(pxc_vault_key_type type, const KeyBinding& binding, ByteView publicKey) {
  if (isPossible(binding)) {
    const KeyTypeInfo& claimed = keyType(type);
    const bool isSymmetric = !claimed.hasPublicKey() && binding.kind == claimed.kind && publicKey.empty();
    KeyProperties properties =
        isSymmetric ? KeyProperties{type, 8 * binding.size} : keyPropertiesOf(publicKey);
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): no key type is a seal
    const std::optional<KeyBinding> wanted = algorithmOf(properties.type).binding(properties, binding.size);
    // The P-256 keys of 0.1.0 only sign.
    const bool hasUses =
        wanted && (binding.uses == wanted->uses || (type == PXC_VAULT_P256 && binding.uses == kUseSign));
    if (properties.type == type && hasUses && wanted->kind == binding.kind &&
        wanted->publicExponent == binding.publicExponent) {
      return properties;
    }
  }
  fail(PXC_ERROR_FORMAT, "the key's type, uses, size and public key are inconsistent");
}

ClearKey clearKeyOf(EVP_PKEY* key) {
  const KeyProperties properties = keyPropertiesOf(key);
  return algorithmOf(properties.type).clearKey(key, properties);
}

void refuseKey(const std::string& what) {
  ERR_clear_error();
  fail(PXC_ERROR_UNSUPPORTED,
       "the vault cannot hold {}; it takes RSA keys of {} to {} bits, P-256, P-384, Ed25519 and X25519", what,
       kMinRsaBits, kMaxRsaBits);
}

void checkConsistency(EVP_PKEY* key) {
  if (EVP_PKEY_check(contextFor(key).get()) == 1) return;
  ERR_clear_error();
  fail(PXC_ERROR_FORMAT, "this key is damaged: its parameters are inconsistent; take another copy of it");
}

}  // namespace pxc::vault
