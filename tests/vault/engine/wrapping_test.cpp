#include <algorithm>
#include <cstring>
#include <set>

#include "tests/vault/engine/jobs.h"
#include "tests/vault/engine/oracles.h"
#include "vault/algorithms/aes.h"
#include "vault/algorithms/algorithm.h"
#include "vault/algorithms/ec.h"
#include "vault/algorithms/rsa.h"
#include "vault/engine/software/wrapping.h"

namespace pxc::test {
namespace {

using enum VaultOperation;

Bytes materialOf(const WrappedKey& key, ByteView masterKey = vaultMasterKey()) {
  const std::optional<Secret> material = vault::unwrapKey(masterKey, key);
  REQUIRE(material);
  return {material->view().begin(), material->view().end()};
}

}  // namespace

TEST_SUITE_BEGIN("vault/engine/wrapping");

TEST_CASE("OpenSSL opens what the engine wraps, and no clear byte is left") {
  std::set<std::string> nonces;
  for (KeyBinding binding :
       {vault::aesBinding(128), vault::aesBinding(192), vault::kP256.binding(), KeyBinding{KeyKind::Seal},
        bindingOf(PXC_VAULT_HMAC_SHA256, 21), vault::rsaBinding(PXC_VAULT_RSA, 512, 3),
        vault::rsaBinding(PXC_VAULT_RSA, kMaxMaterial, 65537)}) {
    std::ranges::copy(randomBytes(32, 1), binding.label);
    KeyItem item{{binding}};
    const Bytes clear = randomBytes(kMaxMaterial, 2);
    std::ranges::copy(clear, item.key.material);
    REQUIRE(runOnKey(Wrap, item) == ItemStatus::Done);
    CHECK(materialOf(item.key) == Bytes(clear.begin(), clear.begin() + binding.size));
    CHECK(std::ranges::count(std::span(item.key.material).subspan(binding.size), 0) ==
          kMaxMaterial - binding.size);
    CHECK(nonces.insert(toHex(item.key.nonce)).second);
  }
}

TEST_CASE("generated keys differ, and a point belongs to its scalar") {
  std::set<Bytes> secrets;
  const std::array bindings = {vault::kP256.binding(),           vault::kP384.binding(),
                               bindingOf(PXC_VAULT_ED25519, 64), bindingOf(PXC_VAULT_X25519, 32),
                               vault::aesBinding(128),           vault::aesBinding(192),
                               vault::aesBinding(256),           bindingOf(PXC_VAULT_HMAC_SHA256, 61)};
  for (uint32_t i = 0; i < byEngine(400, 16, 16); ++i) {
    KeyItem item{{bindings[i % bindings.size()]}};
    REQUIRE(runOnKey(Generate, item) == ItemStatus::Done);
    const Bytes secret = materialOf(item.key);
    CHECK(secrets.emplace(secret.end() - 8, secret.end()).second);
    const KeyKind kind = item.key.binding.kind;
    Bytes point;
    if (vault::findEcCurve(kind) != nullptr) point = pointOf(secret);
    if (kind == KeyKind::X25519) point = rawPublicKeyOf("X25519", secret);
    if (kind == KeyKind::Ed25519) {
      point = rawPublicKeyOf("ED25519", ByteView(secret).first(32));
      CHECK(toHex(ByteView(secret).last(32)) == toHex(point));
    }
    point.resize(sizeof item.publicPoint);
    CHECK(toHex(point) == toHex(item.publicPoint));
  }
  KeyItem rsa{{vault::rsaBinding(PXC_VAULT_RSA, 1024, 3)}};
  CHECK(runOnKey(Generate, rsa) == ItemStatus::Malformed);
}

TEST_CASE("a key with any byte changed is not loaded, and the one at its index stays") {
  const KeyBinding binding = vault::aesBinding(192);
  const uint32_t index = loadClearKey(binding, randomBytes(24, 3));
  const Bytes expected = runOne(AesCbcEncrypt, index, Bytes(32)).bytes;
  const WrappedKey good = vault::wrapKey(vaultMasterKey(), binding, randomBytes(24, 4));
  for (size_t at = 0; at < offsetof(WrappedKey, material) + binding.size; ++at) {
    if (at / 4 == offsetof(WrappedKey, zero) / 4) continue;
    KeyItem item{good};
    reinterpret_cast<uint8_t*>(&item.key)[at] ^= 0x80;
    const bool isShape = at < 16 && at / 4 != offsetof(KeyBinding, uses) / 4;
    CHECK(runOnKey(Load, item, index) == (isShape ? ItemStatus::Malformed : ItemStatus::Forged));
  }
  CHECK(runOne(AesCbcEncrypt, index, Bytes(32)).bytes == expected);
}

TEST_CASE("a key serves only its kind and use, and an item must have its operation's size") {
  const uint32_t encrypting = loadClearKey({KeyKind::Aes, kUseEncrypt, 16}, randomBytes(16, 5));
  const uint32_t curve = loadClearKey(vault::kP256.binding(), randomBytes(32, 6));
  const vault::OpenSslKey pair(EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", size_t{1024}));
  const uint32_t rsa = loadClearKey(pair.get());
  const auto refusal = [](VaultOperation operation, uint32_t key, size_t size) {
    const Work work = runOne(operation, key, Bytes(size, 1));
    CHECK(work.bytes == Bytes(size, 1));
    return work.status;
  };
  CHECK(refusal(AesCbcDecrypt, encrypting, 32) == ItemStatus::WrongKey);
  CHECK(refusal(AesCbcEncrypt, curve, 32) == ItemStatus::WrongKey);
  CHECK(refusal(EcdsaSign, rsa, 64) == ItemStatus::WrongKey);
  CHECK(refusal(RsaSign, curve, 128) == ItemStatus::WrongKey);
  CHECK(refusal(EcdsaSign, kKeyIndices - 1, 64) == ItemStatus::WrongKey);
  CHECK(refusal(EcdsaSign, kKeyIndices, 64) == ItemStatus::Malformed);
  for (const size_t size : {0, 15, 33})
    CHECK(refusal(AesCbcEncrypt, encrypting, size) == ItemStatus::Malformed);
  const uint32_t edwards = loadClearKey(bindingOf(PXC_VAULT_ED25519, 64), randomBytes(64, 7));
  const uint32_t montgomery = loadClearKey(bindingOf(PXC_VAULT_X25519, 32), randomBytes(32, 8));
  const uint32_t mac = loadClearKey(bindingOf(PXC_VAULT_HMAC_SHA256, 32), randomBytes(32, 9));
  CHECK(refusal(Derive, loadClearKey({KeyKind::P256, kUseSign, 32}, randomBytes(32, 6)), 64) ==
        ItemStatus::WrongKey);
  CHECK(refusal(Derive, edwards, 32) == ItemStatus::WrongKey);
  CHECK(refusal(Ed25519Sign, montgomery, 64) == ItemStatus::WrongKey);
  CHECK(refusal(HmacSha256, encrypting, 32) == ItemStatus::WrongKey);
  CHECK(refusal(RewrapFileKey, curve, sizeof(FileKeyItem)) == ItemStatus::WrongKey);
  for (const VaultOperation operation : {AesGcmDecrypt, AesKeyUnwrap})
    CHECK(refusal(operation, encrypting, 32) == ItemStatus::WrongKey);
  CHECK(refusal(Ed25519Sign, edwards, 63) == ItemStatus::Malformed);
  CHECK(refusal(HmacSha256, mac, 31) == ItemStatus::Malformed);
  CHECK(refusal(Derive, montgomery, 31) == ItemStatus::Malformed);
  CHECK(refusal(Derive, curve, 80) == ItemStatus::Malformed);
  CHECK(refusal(RewrapFileKey, montgomery, 96) == ItemStatus::Malformed);
  // The header's bytes of 1 claim more associated data than there is.
  for (const size_t size : {31, 64}) CHECK(refusal(AesGcmEncrypt, encrypting, size) == ItemStatus::Malformed);
  for (const size_t size : {8, 20, 4112})
    CHECK(refusal(AesKeyWrap, encrypting, size) == ItemStatus::Malformed);
  for (const size_t size : {0, 32, 80}) CHECK(refusal(EcdsaSign, curve, size) == ItemStatus::Malformed);
  for (const size_t size : {0, 127, 144, 192}) CHECK(refusal(RsaSign, rsa, size) == ItemStatus::Malformed);
  for (const VaultOperation operation : {Wrap, Generate, Load, Rewrap})
    CHECK(refusal(operation, 0, 64) == ItemStatus::Malformed);
}

TEST_CASE("an item must lie within its slot") {
  const uint32_t key = loadClearKey(vault::aesBinding(128), randomBytes(16, 7));
  VaultEngine& engine = vaultEngine();
  VaultSlot& slot = engine.slot(0);
  const std::vector<VaultItem> items = {
      {key, kSlotDataSize - 32, 32}, {key, kSlotDataSize - 16, 32}, {key, 8, 32},
      {key, 0xfffffff0, 32},         {key, 32, 0xfffffff0},         {~0U, 0, 32}};
  std::ranges::copy(items, slot.items);
  std::memset(slot.data, 0, sizeof slot.data);
  engine.start(0, AesCbcEncrypt, static_cast<uint32_t>(items.size()));
  while (!engine.isDone(0)) engine.checkAlive();
  for (size_t i = 0; i < items.size(); ++i)
    CHECK(slot.items[i].status == (i == 0 ? ItemStatus::Done : ItemStatus::Malformed));
  CHECK(std::ranges::count(std::span(slot.data, kSlotDataSize - 16), 0) == kSlotDataSize - 16);
}

TEST_CASE("an engine that has no next master key rewraps nothing") {
  const KeyItem before{vault::wrapKey(vaultMasterKey(), vault::aesBinding(128), randomBytes(16, 8))};
  KeyItem item = before;
  CHECK(runOnKey(Rewrap, item) == ItemStatus::WrongKey);
  CHECK(std::memcmp(&item, &before, sizeof item) == 0);
}

TEST_SUITE_END();

TEST_CASE("OpenSSL opens a rewrapped key under the next master key alone, and a forged one is not rewrapped" *
          doctest::test_suite("vault/engine/wrapping:rewrap")) {
  const Bytes next = randomBytes(kMasterKeySize, 9);
  const auto engine = startVaultEngine(next);
  for (const KeyBinding& binding :
       {vault::aesBinding(192), vault::kP256.binding(), vault::rsaBinding(PXC_VAULT_RSA, 768, 3),
        vault::rsaBinding(PXC_VAULT_RSA, kMaxMaterial, 65537)}) {
    const Bytes clear = randomBytes(binding.size, 10);
    const KeyItem before{vault::wrapKey(vaultMasterKey(), binding, clear)};
    KeyItem item = before;
    REQUIRE(runOnKey(Rewrap, item, 0, *engine) == ItemStatus::Done);
    CHECK(materialOf(item.key, next) == clear);
    CHECK(toHex(item.key.nonce) == toHex(before.key.nonce));
    CHECK(!vault::unwrapKey(vaultMasterKey(), item.key));
    CHECK(runOnKey(Rewrap, item, 0, *engine) == ItemStatus::Forged);
  }
}

}  // namespace pxc::test
