// What public-key encryption needs of a backend, beyond its ciphers and HKDF. No secret leaves the backend.
#pragma once

#include "base/host_crypto.h"
#include "engine/backend.h"

namespace pxc {

constexpr size_t kX25519Size = 32;
using PublicKey = std::array<uint8_t, kX25519Size>;

class KeyAgreement : public NonCopyable {
 public:
  // X25519 (RFC 7748). A private key is any 32 bytes.
  virtual PublicKey publicKeyOf(const Key& privateKey) = 0;
  // Throws PXC_ERROR_WEAK_KEY if the peer's key has a low order, which would make the shared secret all
  // zeros.
  virtual std::unique_ptr<Key> agree(const Key& privateKey, const PublicKey& peer) = 0;

  // Like Backend::deriveKey, but the salt is a secret.
  virtual std::unique_ptr<Key> deriveSalted(KeyType type, const Key& parent, const Key& salt,
                                            ByteView info) = 0;
  // HMAC-SHA-256 of a public message.
  virtual Digest hmac(const Key& key, ByteView message) = 0;
  // The bytes of a key with no cipher, in the backend's memory. The location is valid until another key is
  // made.
  virtual Memory keyMemory(const Key& key) = 0;

 protected:
  [[noreturn]] static void failLowOrder() {
    fail(PXC_ERROR_WEAK_KEY, "the peer's public key has a low order, and would protect nothing");
  }
};

}  // namespace pxc
