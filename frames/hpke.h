// Wraps one key to a public key with HPKE (RFC 9180) in base mode: DHKEM(X25519, HKDF-SHA256), HKDF-SHA256
// and AES-128-GCM. Every secret is a key of the backend, so on a GPU none is ever in host memory.
#pragma once

#include "engine/key_agreement.h"

namespace pxc::frames {

struct KeyPair {
  std::unique_ptr<Key> privateKey;
  PublicKey publicKey;
};

struct WrappedKey {
  PublicKey encapsulation;
  Bytes ciphertext;  // with its tag
};

class Hpke {
 public:
  static constexpr size_t kSeedSize = 32;

  // `info` names the purpose of the keys. Both sides must use the same value.
  Hpke(Backend& backend, ByteView info);

  KeyPair deriveKeyPair(ByteView seed);
  // The seed stays in locked host memory until the backend has it.
  KeyPair generateKeyPair();

  // Each throws PXC_ERROR_WEAK_KEY if the other side's public key has a low order.
  // The ephemeral pair must be used only once.
  WrappedKey wrap(const Key& key, size_t size, const PublicKey& recipient, const KeyPair& ephemeral,
                  ByteView aad = {});
  // Returns null if the key was wrapped to another pair, or has been modified.
  std::unique_ptr<Key> unwrap(const WrappedKey& wrapped, const KeyPair& recipient, ByteView aad = {});

 private:
  struct Context {
    std::unique_ptr<Key> key;
    std::unique_ptr<Key> nonce;
  };

  std::unique_ptr<Key> blankKey(ByteView start, size_t rest);
  std::unique_ptr<Key> kemDerive(std::string_view extractLabel, const Key& material,
                                 std::string_view expandLabel, ByteView info);
  Context schedule(const Key& agreed, const PublicKey& encapsulation, const PublicKey& recipient);

  Backend& backend_;
  std::unique_ptr<KeyAgreement> agreement_;
  Bytes scheduleContext_;
};

}  // namespace pxc::frames
