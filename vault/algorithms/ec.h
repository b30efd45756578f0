// Keys on P-256 and P-384, whose material is the big-endian scalar. A point is x and y, big-endian.
#pragma once

#include "vault/algorithms/algorithm.h"

namespace pxc::vault {

struct EcCurve {
  pxc_vault_key_type type;
  const char* name;
  int nid;
  uint32_t size;  // of a scalar or a coordinate, in bytes

  KeyBinding binding() const;
  // Returns null if the point is not on the curve.
  OpenSslKey keyFromPoint(ByteView point) const;
  // Returns the SubjectPublicKeyInfo. Throws PXC_ERROR_FORMAT if the point is not on the curve.
  Bytes publicKey(ByteView point) const;
  // Throws PXC_ERROR_FORMAT unless the big-endian number is a private key.
  ClearKey clearKey(ByteView scalar) const;
};

inline constexpr EcCurve kP256{PXC_VAULT_P256, "P-256", NID_X9_62_prime256v1, kChunkSize};
inline constexpr EcCurve kP384{PXC_VAULT_P384, "P-384", NID_secp384r1, kP384Size};
inline constexpr std::array kEcCurves = {kP256, kP384};

// Returns null for a key that is not on one of them.
const EcCurve* findEcCurve(KeyKind kind);

extern const Algorithm kP256Algorithm;
extern const Algorithm kP384Algorithm;

}  // namespace pxc::vault
