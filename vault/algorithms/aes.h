// AES keys, whose material is the key itself.
#pragma once

#include "vault/algorithms/algorithm.h"

namespace pxc::vault {

extern const Algorithm kAesAlgorithm;

// Throws PXC_ERROR_KEY_SIZE unless the key has 128, 192 or 256 bits.
KeyBinding aesBinding(uint32_t bits);

}  // namespace pxc::vault
