// The software engine's operations with a key on an elliptic curve.
#pragma once

#include "vault/algorithms/openssl.h"
#include "vault/protocol/job.h"

namespace pxc::vault {

// The pair is null if the key's material is not valid.
struct CurveKey {
  const KeyBinding& binding;
  EVP_PKEY* pair;

  ItemStatus signEcdsa(MutableBytes item) const;
  ItemStatus signEd25519(MutableBytes item) const;
  ItemStatus derive(MutableBytes item) const;
  ItemStatus rewrapFileKey(MutableBytes item) const;
};

}  // namespace pxc::vault
