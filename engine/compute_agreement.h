// Key agreement on a backend that runs engine/kernels.
#pragma once

#include "engine/compute_backend.h"
#include "engine/key_agreement.h"

namespace pxc {

class ComputeAgreement : public KeyAgreement {
 public:
  PublicKey publicKeyOf(const Key& privateKey) final;
  std::unique_ptr<Key> agree(const Key& privateKey, const PublicKey& peer) final;
  std::unique_ptr<Key> deriveSalted(KeyType type, const Key& parent, const Key& salt, ByteView info) final {
    return backend_.deriveSalted(type, parent, salt, info);
  }
  Digest hmac(const Key& key, ByteView message) final;
  Memory keyMemory(const Key& key) final { return backend_.keyMemory(key); }

 protected:
  explicit ComputeAgreement(ComputeBackend& backend) : backend_(backend) {}

  // Runs x25519.inc, and waits for it. Returns false if the product is zero.
  virtual bool multiply(const kernel::CurveRequest& request) = 0;
  // Runs hmac.inc, and waits for it.
  virtual void hash(const kernel::MacRequest& request) = 0;

 private:
  std::unique_ptr<Key> blankKey();
  // Only for a slot that holds a public result.
  Digest readBack(const Key& key);

  ComputeBackend& backend_;
};

}  // namespace pxc
