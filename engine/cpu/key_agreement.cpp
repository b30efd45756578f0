#include "engine/cpu/key_agreement.h"

#include <openssl/err.h>
#include <openssl/evp.h>

#include "base/host_crypto.h"

namespace pxc {
namespace {

using CurveKey = Owned<EVP_PKEY, EVP_PKEY_free>;

CurveKey curveKeyFrom(decltype(EVP_PKEY_new_raw_private_key) make, ByteView bytes) {
  CurveKey key(make(EVP_PKEY_X25519, nullptr, bytes.data(), bytes.size()));
  checkOpenSsl(key ? 1 : 0, "take an X25519 key");
  return key;
}

class HostAgreement : public KeyAgreement {
 public:
  explicit HostAgreement(HostKeys& keys) : keys_(keys) {}

  PublicKey publicKeyOf(const Key& privateKey) override {
    const CurveKey pair = curveKeyFrom(EVP_PKEY_new_raw_private_key, secretOf(privateKey));
    PublicKey publicKey{};
    size_t size = publicKey.size();
    checkOpenSsl(EVP_PKEY_get_raw_public_key(pair.get(), publicKey.data(), &size), "make a public key");
    return publicKey;
  }

  std::unique_ptr<Key> agree(const Key& privateKey, const PublicKey& peer) override {
    const CurveKey ours = curveKeyFrom(EVP_PKEY_new_raw_private_key, secretOf(privateKey));
    const CurveKey theirs = curveKeyFrom(EVP_PKEY_new_raw_public_key, peer);
    const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(EVP_PKEY_CTX_new(ours.get(), nullptr));
    checkOpenSsl(EVP_PKEY_derive_init(context.get()), "start a key agreement");
    checkOpenSsl(EVP_PKEY_derive_set_peer(context.get(), theirs.get()), "take the peer's key");
    std::unique_ptr<Key> shared = keys_.import({nullptr, kX25519Size}, PublicKey{});
    size_t size = kX25519Size;
    // The derivation fails only if the shared secret is all zeros.
    if (EVP_PKEY_derive(context.get(), keyMemory(*shared).pointer(), &size) == 1) return shared;
    ERR_clear_error();
    failLowOrder();
  }

  std::unique_ptr<Key> deriveSalted(KeyType type, const Key& parent, const Key& salt,
                                    ByteView info) override {
    return keys_.derive(type, parent, secretOf(salt), info);
  }

  Digest hmac(const Key& key, ByteView message) override { return hmacSha256(secretOf(key), message); }

  Memory keyMemory(const Key& key) override { return Memory::host(secretOf(key).data()); }

 private:
  HostKeys& keys_;
};

}  // namespace

std::unique_ptr<KeyAgreement> createHostAgreement(HostKeys& keys) {
  return std::make_unique<HostAgreement>(keys);
}

}  // namespace pxc
