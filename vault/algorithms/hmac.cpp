#include "vault/algorithms/hmac.h"

#include "base/host_crypto.h"

namespace pxc::vault {
namespace {

KeyBinding hmacBinding(uint32_t bits) {
  const KeyBinding binding{KeyKind::Hmac, keyType(PXC_VAULT_HMAC_SHA256).uses, bits / 8};
  if (bits % 8 != 0 || !isPossible(binding))
    fail(PXC_ERROR_KEY_SIZE, "an HMAC key has 1 to {} whole bytes, not {} bits", kMaxHmacKeySize, bits);
  return binding;
}

}  // namespace

ClearKey clearHmacKey(ByteView key) {
  if (key.size() <= kMaxHmacKeySize)
    return {PXC_VAULT_HMAC_SHA256, hmacBinding(static_cast<uint32_t>(8 * key.size())), Secret::copyOf(key)};
  Secret hash(kHmacSize);
  checkOpenSsl(EVP_Digest(key.data(), key.size(), hash.bytes().data(), nullptr, EVP_sha256(), nullptr),
               "hash a key");
  return {PXC_VAULT_HMAC_SHA256, hmacBinding(8 * kHmacSize), std::move(hash)};
}

constexpr Algorithm kHmacAlgorithm{
    .binding = [](const KeyProperties& properties,
                  uint32_t /*size*/) { return std::optional(hmacBinding(properties.bits)); },
    .generateInEngine = [](MutableBytes material, MutableBytes /*point*/) { fillRandom(material); },
};

}  // namespace pxc::vault
