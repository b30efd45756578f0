// The vault's key types, and the key that each operation needs. It needs no OpenSSL.
#pragma once

#include <pixelcrypt/vault.h>

#include <algorithm>
#include <array>

#include "base/bytes.h"
#include "base/error.h"
#include "vault/protocol/job.h"

namespace pxc::vault {

struct KeyTypeInfo {
  pxc_vault_key_type id;
  KeyKind kind;
  uint32_t uses;
  const char* name;         // as the commands print it
  bool hasSeveralSizes;     // if so, the printed name is followed by the bits
  const char* openSslName;  // null for a symmetric key
  // A raw signature consists of this many numbers, each of the key's size.
  uint32_t signatureNumbers;

  constexpr bool hasPublicKey() const { return openSslName != nullptr; }
  constexpr size_t rawSignatureSize(uint32_t bits) const { return signatureNumbers * divideUp(bits, 8); }
};

inline constexpr auto kKeyTypes = std::to_array<KeyTypeInfo>({
    {PXC_VAULT_AES, KeyKind::Aes, kUseEncrypt | kUseDecrypt, "aes", true, nullptr, 0},
    {PXC_VAULT_RSA, KeyKind::Rsa, kUseSign | kUseDecrypt, "rsa", true, "RSA", 1},
    {PXC_VAULT_RSA_PSS, KeyKind::Rsa, kUseSign, "rsa-pss", true, "RSA-PSS", 1},
    {PXC_VAULT_P256, KeyKind::P256, kUseSign | kUseDerive, "p256", false, "EC", 2},
    {PXC_VAULT_P384, KeyKind::P384, kUseSign | kUseDerive, "p384", false, "EC", 2},
    {PXC_VAULT_ED25519, KeyKind::Ed25519, kUseSign, "ed25519", false, "ED25519", 2},
    {PXC_VAULT_X25519, KeyKind::X25519, kUseDerive, "x25519", false, "X25519", 0},
    {PXC_VAULT_HMAC_SHA256, KeyKind::Hmac, kUseSign, "hmac-sha256", false, nullptr, 0},
});

// Returns null for an unknown type.
constexpr const KeyTypeInfo* findKeyType(uint32_t id) {
  for (const KeyTypeInfo& type : kKeyTypes) {
    if (type.id == id) return &type;
  }
  return nullptr;
}

// Throws PXC_ERROR_ARGUMENT for an unknown type.
inline const KeyTypeInfo& keyType(uint32_t id) {
  if (const KeyTypeInfo* type = findKeyType(id)) return *type;
  fail(PXC_ERROR_ARGUMENT, "unknown key type {}", id);
}

struct KeyRequirement {
  VaultOperation operation;
  KeyKind kind;
  uint32_t use;
};

inline constexpr auto kKeyRequirements = std::to_array<KeyRequirement>({
    {VaultOperation::AesCbcEncrypt, KeyKind::Aes, kUseEncrypt},
    {VaultOperation::AesCbcDecrypt, KeyKind::Aes, kUseDecrypt},
    {VaultOperation::RsaSign, KeyKind::Rsa, kUseSign},
    {VaultOperation::RsaDecrypt, KeyKind::Rsa, kUseDecrypt},
    {VaultOperation::RsaDecryptPkcs1, KeyKind::Rsa, kUseDecrypt},
    {VaultOperation::EcdsaSign, KeyKind::P256, kUseSign},
    {VaultOperation::EcdsaSign, KeyKind::P384, kUseSign},
    {VaultOperation::Ed25519Sign, KeyKind::Ed25519, kUseSign},
    {VaultOperation::Derive, KeyKind::P256, kUseDerive},
    {VaultOperation::Derive, KeyKind::P384, kUseDerive},
    {VaultOperation::Derive, KeyKind::X25519, kUseDerive},
    {VaultOperation::RewrapFileKey, KeyKind::X25519, kUseDerive},
    {VaultOperation::HmacSha256, KeyKind::Hmac, kUseSign},
    {VaultOperation::AesGcmEncrypt, KeyKind::Aes, kUseEncrypt},
    {VaultOperation::AesGcmDecrypt, KeyKind::Aes, kUseDecrypt},
    {VaultOperation::AesKeyWrap, KeyKind::Aes, kUseEncrypt},
    {VaultOperation::AesKeyUnwrap, KeyKind::Aes, kUseDecrypt},
});

// Whether the key has the kind and the use that the operation needs.
constexpr bool keyAllows(const KeyBinding& key, VaultOperation operation) {
  return std::ranges::any_of(kKeyRequirements, [&](const KeyRequirement& needed) {
    return needed.operation == operation && needed.kind == key.kind && (key.uses & needed.use) != 0;
  });
}

}  // namespace pxc::vault
