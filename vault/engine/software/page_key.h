// The software engine's key for the pages of shielded programs. It is thread-safe.
#pragma once

#include <atomic>

#include "base/secret.h"
#include "vault/protocol/job.h"

namespace pxc::vault {

class PageKey {
 public:
  // Generates a key if none is given.
  explicit PageKey(ByteView given);

  // Both work in place on the bytes of a PageItem.
  ItemStatus seal(MutableBytes bytes);
  ItemStatus open(MutableBytes bytes) const;

 private:
  Secret key_{kPageKeySize};
  std::atomic<uint64_t> nonces_ = 0;
};

}  // namespace pxc::vault
