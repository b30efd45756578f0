#include "vault/algorithms/name.h"

#include <algorithm>

#include "base/error.h"
#include "base/host_crypto.h"

namespace pxc::vault {

void checkKeyName(std::string_view name) {
  if (isKeyName(name)) return;
  fail(PXC_ERROR_ARGUMENT,
       "a key's name has 1 to {} ASCII letters, digits, '.', '_' and '-', and does not start with '-' or '.'",
       PXC_VAULT_MAX_NAME);
}

uint64_t newObjectId() {
  std::array<uint8_t, 8> random{};
  fillFromKernel(random);
  return readBigEndian(random) | 1;
}

KeyBinding withLabel(KeyBinding binding, std::string_view name, pxc_vault_key_type type) {
  Bytes text;
  append(text, viewOf("pixelcrypt vault key"));
  appendBigEndian(text, type, 1);
  append(text, viewOf(name));
  std::ranges::copy(sha256(text), binding.label);
  return binding;
}

}  // namespace pxc::vault
