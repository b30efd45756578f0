#include "vault/engine/software/wrapping.h"

#include "base/error.h"
#include "base/host_crypto.h"
#include "vault/engine/software/aead.h"

namespace pxc::vault {
namespace {

Aead aeadOf(ByteView masterKey, const WrappedKey& key) {
  if (masterKey.size() != kMasterKeySize)
    fail(PXC_ERROR_KEY_SIZE, "a master key has {} bytes", kMasterKeySize);
  return {masterKey, key.nonce, viewOf(&key.binding, sizeof key.binding)};
}

}  // namespace

WrappedKey wrapKey(ByteView masterKey, const KeyBinding& binding, ByteView material) {
  WrappedKey key{binding};
  fillRandom(key.nonce);
  wrapInPlace(masterKey, key, material);
  return key;
}

void wrapInPlace(ByteView masterKey, WrappedKey& key, ByteView material) {
  if (material.size() != key.binding.size || key.binding.size > kMaxMaterial) {
    fail(PXC_ERROR_KEY_SIZE, "a key's material has the size in its binding, up to {} bytes", kMaxMaterial);
  }
  aeadOf(masterKey, key).encrypt(material, key.material, key.tag);
}

std::optional<Secret> unwrapKey(ByteView masterKey, const WrappedKey& key) {
  if (key.binding.size > kMaxMaterial) return std::nullopt;
  Secret material(key.binding.size);
  if (!aeadOf(masterKey, key).decrypt(viewOf(key.material, key.binding.size), key.tag, material.bytes())) {
    return std::nullopt;
  }
  return material;
}

}  // namespace pxc::vault
