// HMAC-SHA-256 keys, whose material is the key itself.
#pragma once

#include "vault/algorithms/algorithm.h"

namespace pxc::vault {

extern const Algorithm kHmacAlgorithm;

// A key of over 64 bytes becomes its hash, as in HMAC itself. Throws PXC_ERROR_KEY_SIZE for an empty one.
ClearKey clearHmacKey(ByteView key);

}  // namespace pxc::vault
