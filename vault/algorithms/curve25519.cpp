#include "vault/algorithms/curve25519.h"

#include <openssl/err.h>

#include "base/host_crypto.h"

namespace pxc::vault {
namespace {

KeyBinding curve25519Binding(pxc_vault_key_type type) {
  return {keyType(type).kind, keyType(type).uses, type == PXC_VAULT_ED25519 ? 2 * kChunkSize : kChunkSize};
}

OpenSslKey keyFromRaw(decltype(&EVP_PKEY_new_raw_public_key_ex) make, pxc_vault_key_type type, ByteView raw) {
  OpenSslKey key(make(nullptr, keyType(type).openSslName, nullptr, raw.data(), raw.size()));
  ERR_clear_error();
  if (!key) fail(PXC_ERROR_FORMAT, "an {} key has {} bytes", keyType(type).name, kChunkSize);
  return key;
}

void exportRaw(decltype(&EVP_PKEY_get_raw_public_key) read, const EVP_PKEY* key, MutableBytes to) {
  size_t size = kChunkSize;
  checkOpenSsl(read(key, to.data(), &size), "read a key");
}

void exportMaterial(const EVP_PKEY* key, MutableBytes material) {
  exportRaw(EVP_PKEY_get_raw_private_key, key, material);
  if (material.size() > kChunkSize) exportRaw(EVP_PKEY_get_raw_public_key, key, material.last(kChunkSize));
}

ClearKey clearCurve25519Pair(EVP_PKEY* key, const KeyProperties& properties) {
  checkConsistency(key);
  const KeyBinding binding = curve25519Binding(properties.type);
  Secret material(binding.size);
  exportMaterial(key, material.bytes());
  return {properties.type, binding, std::move(material), publicKeyOf(key)};
}

template <pxc_vault_key_type Type>
constexpr Algorithm curve25519Algorithm() {
  return {
      .binding = [](const KeyProperties& /*properties*/,
                    uint32_t /*size*/) { return std::optional(curve25519Binding(Type)); },
      .properties =
          [](const EVP_PKEY* /*key*/, pxc_vault_key_type type) {
            return KeyProperties{type, 8 * kChunkSize};
          },
      .clearKey = clearCurve25519Pair,
      .privateKey =
          [](ByteView material, uint32_t /*publicExponent*/) {
            return keyFromRaw(EVP_PKEY_new_raw_private_key_ex, Type, material.first(kChunkSize));
          },
      .generateInEngine =
          [](MutableBytes material, MutableBytes point) {
            const OpenSslKey pair(EVP_PKEY_Q_keygen(nullptr, nullptr, keyType(Type).openSslName));
            checkOpenSsl(pair ? 1 : 0, "generate a key");
            exportMaterial(pair.get(), material);
            exportRaw(EVP_PKEY_get_raw_public_key, pair.get(), point);
          },
      .encodePublicPoint =
          [](ByteView point) {
            return publicKeyOf(curve25519PublicKey(Type, point.first(kChunkSize)).get());
          },
  };
}

}  // namespace

OpenSslKey curve25519PublicKey(pxc_vault_key_type type, ByteView raw) {
  return keyFromRaw(EVP_PKEY_new_raw_public_key_ex, type, raw);
}

ClearKey clearCurve25519Key(pxc_vault_key_type type, ByteView raw) {
  return clearKeyOf(keyFromRaw(EVP_PKEY_new_raw_private_key_ex, type, raw).get());
}

constexpr Algorithm kEd25519Algorithm = curve25519Algorithm<PXC_VAULT_ED25519>();
constexpr Algorithm kX25519Algorithm = curve25519Algorithm<PXC_VAULT_X25519>();

}  // namespace pxc::vault
