// The digests that C_GetOperationState has saved. OpenSSL can copy a hash's state but not export it, so the
// caller gets only a number. Java clones its digests this way, and where that fails its TLS silently hashes
// no transcript.
#pragma once

#include <deque>
#include <mutex>

#include "vault/modules/pkcs11/operations.h"

namespace pxc::pkcs11 {

// It is thread-safe.
class SavedDigests {
 public:
  SavedDigests();

  void save(const Digesting& digesting, Output<CK_BYTE> state);
  Digesting restore(ByteView state) const;

 private:
  mutable std::mutex mutex_;
  std::deque<Digesting> saved_;
  uint64_t oldestNumber_ = 0;
};

}  // namespace pxc::pkcs11
