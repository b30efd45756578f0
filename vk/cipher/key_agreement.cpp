#include "vk/cipher/key_agreement.h"

#include <cstring>

#include "shaders/x25519.h"

namespace pxc::vk {
namespace {

constexpr PublicKey kBasePoint = {9};

// The layout matches the push constants in shaders/cipher/x25519.comp.
struct CurvePush {
  PublicKey point;
  uint32_t privateKey;
  uint32_t secret;
};

class ShaderAgreement : public KeyAgreement {
 public:
  ShaderAgreement(ComputeBackend& backend, Commands& commands, Ciphers& ciphers)
      : backend_(backend), commands_(commands), ciphers_(ciphers) {}

  PublicKey publicKeyOf(const Key& privateKey) override {
    PublicKey publicKey{};
    std::memcpy(publicKey.data(),
                multiply({kBasePoint, slotOf(&privateKey), kernel::kNoSlot}).outcomes.data(),
                publicKey.size());
    return publicKey;
  }

  std::unique_ptr<Key> agree(const Key& privateKey, const PublicKey& peer) override {
    std::unique_ptr<Key> shared = backend_.importKey({nullptr, kX25519Size}, PublicKey{});
    multiply({peer, slotOf(&privateKey), slotOf(shared.get())});
    return shared;
  }

  std::unique_ptr<Key> deriveSalted(KeyType type, const Key& parent, const Key& salt,
                                    ByteView info) override {
    return backend_.deriveSalted(type, parent, salt, info);
  }

  Memory keyMemory(const Key& key) override { return backend_.keyMemory(key); }

 private:
  Results multiply(const CurvePush& push) {
    const Range keys = ciphers_.keys();
    ciphers_.beginWith(sizeof(PublicKey) / sizeof(kernel::uvec4), {});
    commands_.stage("x25519");
    commands_.dispatch(
        {ciphers_.pipeline({kX25519Spirv}, 2), {ciphers_.results(), keys}, viewOf(&push, sizeof push)});
    const Results results = ciphers_.finish();
    if ((results.faults & Report::kMalformed) != 0) failLowOrder();
    return results;
  }

  ComputeBackend& backend_;
  Commands& commands_;
  Ciphers& ciphers_;
};

}  // namespace

std::unique_ptr<KeyAgreement> createKeyAgreement(ComputeBackend& backend, Commands& commands,
                                                 Ciphers& ciphers) {
  return std::make_unique<ShaderAgreement>(backend, commands, ciphers);
}

}  // namespace pxc::vk
