#include "vault/algorithms/aes.h"

#include "base/host_crypto.h"

namespace pxc::vault {

KeyBinding aesBinding(uint32_t bits) {
  const KeyBinding binding{KeyKind::Aes, keyType(PXC_VAULT_AES).uses, bits / 8};
  if (bits % 8 != 0 || !isPossible(binding)) {
    fail(PXC_ERROR_KEY_SIZE, "an AES key has 128, 192 or 256 bits, not {}", bits);
  }
  return binding;
}

constexpr Algorithm kAesAlgorithm{
    .binding = [](const KeyProperties& properties,
                  uint32_t /*size*/) { return std::optional(aesBinding(properties.bits)); },
    .generateInEngine = [](MutableBytes material, MutableBytes /*point*/) { fillRandom(material); },
};

}  // namespace pxc::vault
