// ECDSA keys on P-256, whose material is the big-endian scalar. A point is x and y, big-endian.
#pragma once

#include "vault/algorithms/algorithm.h"

namespace pxc::vault {

extern const Algorithm kP256Algorithm;

KeyBinding p256Binding();
// Returns null if the point is not on the curve.
OpenSslKey p256KeyFromPoint(std::span<const uint8_t, 64> point);
// Returns the SubjectPublicKeyInfo. Throws PXC_ERROR_FORMAT if the point is not on the curve.
Bytes p256PublicKey(std::span<const uint8_t, 64> point);
// Throws PXC_ERROR_FORMAT unless the big-endian number is a private key.
ClearKey clearP256Of(ByteView scalar);

}  // namespace pxc::vault
