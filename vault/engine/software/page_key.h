// The software engine's key for the pages of shielded programs. Any thread may call.
#pragma once

#include <atomic>

#include "base/secret.h"
#include "vault/protocol/job.h"

namespace pxc::vault {

class PageKey {
 public:
  // A fresh one, if none is given.
  explicit PageKey(ByteView given);

  // Each takes an item's bytes.
  ItemStatus seal(MutableBytes bytes);
  ItemStatus open(MutableBytes bytes) const;

 private:
  Secret key_{kPageKeySize};
  std::atomic<uint64_t> nonces_ = 0;
};

}  // namespace pxc::vault
