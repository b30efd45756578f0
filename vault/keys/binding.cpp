#include "vault/keys/binding.h"

#include "core/error.h"

namespace pxc::vault {

KeyBinding aesBinding(uint32_t bits) {
  const KeyBinding binding{KeyKind::Aes, kUseEncrypt | kUseDecrypt, bits / 8};
  if (bits % 8 != 0 || !isPossible(binding)) {
    fail(PXC_ERROR_KEY_SIZE, "an AES key has 128, 192 or 256 bits, not {}", bits);
  }
  return binding;
}

KeyBinding p256Binding() { return {KeyKind::P256, kUseSign, kChunkSize}; }

KeyBinding rsaBinding(pxc_vault_key_type type, uint32_t materialSize, uint32_t publicExponent) {
  return {KeyKind::Rsa, type == PXC_VAULT_RSA_PSS ? kUseSign : kUseSign | kUseDecrypt, materialSize,
          publicExponent};
}

bool isPossible(const KeyBinding& binding) {
  constexpr uint32_t kSharePair = 2 * sizeof(RsaShare);
  const uint32_t size = binding.size;
  switch (binding.kind) {
    case KeyKind::Aes:
      return binding.publicExponent == 0 && (size == 16 || size == 24 || size == 32);
    case KeyKind::Rsa:
      return binding.publicExponent >= 3 && binding.publicExponent % 2 == 1 && size % kSharePair == 0 &&
             size >= 2 * kSharePair && size <= kMostMaterial;
    case KeyKind::P256:
      return binding.publicExponent == 0 && size == kChunkSize;
    case KeyKind::Seal:
      return binding.publicExponent == 0 && size == 0;
  }
  return false;
}

}  // namespace pxc::vault
