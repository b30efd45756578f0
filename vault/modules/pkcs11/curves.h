// The token's curves, as the standard names them.
#pragma once

#include <pixelcrypt/vault.h>

#include "vault/modules/pkcs11/cryptoki.h"

namespace pxc::pkcs11 {

struct Curve {
  pxc_vault_key_type type;
  uint32_t bits;
  uint32_t pointSize;
  CK_KEY_TYPE keyType;
  CK_MECHANISM_TYPE generation;
  int nid;
  // Programs also call Curve25519's two forms by these: a printable string, and GnuPG's object identifier.
  const char* name = nullptr;
  const char* otherIdentifier = nullptr;

  // Returns CKA_EC_PARAMS, which is the object identifier.
  Bytes parameters() const;
  // The standard wraps a point in an octet string, and some programs do not. Returns nothing if it has
  // neither size.
  std::optional<ByteView> pointIn(ByteView given) const;
};

std::span<const Curve> curves();
// Returns null for a key that is on none.
const Curve* findCurve(pxc_vault_key_type type);
// Throws unless the parameters name a curve for keys of that type.
const Curve& curveNamed(ByteView parameters, CK_KEY_TYPE keyType);

}  // namespace pxc::pkcs11
