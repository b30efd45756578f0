#include "vault/algorithms/binding.h"

#include "base/error.h"
#include "vault/protocol/binding.h"

namespace pxc::vault {

KeyKind kindOfType(pxc_vault_key_type type) {
  if (type == PXC_VAULT_AES) return KeyKind::Aes;
  return type == PXC_VAULT_P256 ? KeyKind::P256 : KeyKind::Rsa;
}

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
  return isPossibleKey(binding.kind, binding.size, binding.publicExponent);
}

}  // namespace pxc::vault
