// A key that the software engine has unwrapped, and what it does to an item's bytes.
#pragma once

#include "vault/algorithms/openssl.h"
#include "vault/protocol/job.h"

namespace pxc::vault {

// Many threads may use one at once. It is not a Secret, since thousands would pass the limit on locked
// memory.
class LoadedKey : public NonCopyable {
 public:
  LoadedKey(const KeyBinding& binding, ByteView material);
  ~LoadedKey() override;

  // Runs an operation that uses the key. Any other is Malformed.
  ItemStatus apply(VaultOperation operation, MutableBytes item) const;

 private:
  ItemStatus applyPrivateExponent(MutableBytes item) const;
  ItemStatus decryptPkcs1(MutableBytes item) const;
  ItemStatus computeHmac(MutableBytes item) const;

  KeyBinding binding_;
  OpenSslKey pair_;  // null for a symmetric key, and for material that is not a key's
  Bytes material_;
};

}  // namespace pxc::vault
