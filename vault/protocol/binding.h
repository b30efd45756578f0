// The rule for a valid key binding, which kernels and the host share.
#pragma once

#include "engine/kernels/dialect.h"
#include "vault/protocol/key.h"

namespace pxc {

PXC_FN bool isPossibleKey(KeyKind kind, uint32_t size, uint32_t publicExponent) {
  constexpr uint32_t kSharePair = 2 * sizeof(RsaShare);
  switch (kind) {
    case KeyKind::Aes:
      return publicExponent == 0 && (size == 16 || size == 24 || size == 32);
    case KeyKind::Rsa:
      return publicExponent >= 3 && publicExponent % 2 == 1 && size % kSharePair == 0 &&
             size >= 2 * kSharePair && size <= kMaxMaterial;
    case KeyKind::P256:
    case KeyKind::X25519:
      return publicExponent == 0 && size == kChunkSize;
    case KeyKind::P384:
      return publicExponent == 0 && size == kP384Size;
    case KeyKind::Ed25519:
      return publicExponent == 0 && size == 2 * kChunkSize;
    case KeyKind::Hmac:
      return publicExponent == 0 && size >= 1 && size <= kMaxHmacKeySize;
    case KeyKind::Seal:
      return publicExponent == 0 && size == 0;
  }
  return false;
}

}  // namespace pxc
