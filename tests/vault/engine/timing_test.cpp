#include <algorithm>
#include <cstring>

#include "tests/oracles/welch.h"
#include "tests/vault/engine/jobs.h"
#include "vault/algorithms/aes.h"
#include "vault/algorithms/algorithm.h"
#include "vault/algorithms/ec.h"
#include "vault/algorithms/rsa.h"
#include "vault/engine/software/wrapping.h"

namespace pxc::test {
namespace {

constexpr double kLeakingT = 4.5;

struct Trial {
  KeyBinding binding;
  Bytes material;
  Bytes input;
};

// Every trial's key is loaded at the same index, so that only values differ.
double tBetween(const char* name, VaultOperation operation, uint32_t items,
                const std::function<Trial(bool isFixed, uint64_t seed)>& trialOf) {
  VaultEngine& engine = vaultEngine();
  VaultSlot& slot = engine.slot(0);
  std::vector<double> times;
  std::vector<bool> classes;
  for (const uint8_t coin : randomBytes(3000, 1)) {
    classes.push_back(coin % 2 == 0);
    const std::array both = {trialOf(false, times.size()), trialOf(true, times.size())};
    const Trial& trial = both[classes.back() ? 1 : 0];
    KeyItem key{vault::wrapKey(vaultMasterKey(), trial.binding, trial.material)};
    REQUIRE(runOnKey(VaultOperation::Load, key) == ItemStatus::Done);
    const auto size = static_cast<uint32_t>(trial.input.size());
    for (uint32_t i = 0; i < items; ++i) {
      slot.items[i] = {0, i * size, size};
      std::memcpy(&slot.data[slot.items[i].offset], trial.input.data(), size);
    }
    const auto start = std::chrono::steady_clock::now();
    engine.start(0, operation, items);
    while (!engine.isDone(0)) engine.checkAlive();
    times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    REQUIRE(slot.items[0].status == ItemStatus::Done);
  }
  const double t = reference::largestT(times, classes);
  fmt::print("{}: t = {:.1f}\n", name, t);
  return t;
}

Bytes zerosOrRandom(bool isFixed, size_t size, uint64_t seed) {
  return isFixed ? Bytes(size) : randomBytes(size, seed);
}

struct Padding {
  uint8_t type;
  size_t separator;  // 0 for none

  // An encoded message of 128 bytes, whose others are random and not zero.
  Bytes around(uint64_t seed) const {
    Bytes encoded = randomBytes(128, seed);
    std::ranges::replace(encoded, 0, 1);
    encoded[0] = encoded[separator] = 0;
    encoded[1] = type;
    return encoded;
  }
};

Trial newRsa1024(unsigned exponent) {
  const vault::OpenSslKeyContext context(EVP_PKEY_CTX_new_from_name(nullptr, "RSA", nullptr));
  unsigned bits = 1024;
  const std::array settings = {OSSL_PARAM_construct_uint("bits", &bits),
                               OSSL_PARAM_construct_uint("e", &exponent), OSSL_PARAM_construct_end()};
  EVP_PKEY* made = nullptr;
  REQUIRE((EVP_PKEY_keygen_init(context.get()) == 1 &&
           EVP_PKEY_CTX_set_params(context.get(), settings.data()) == 1 &&
           EVP_PKEY_generate(context.get(), &made) == 1));
  const vault::ClearKey key = vault::clearKeyOf(vault::OpenSslKey(made).get());
  return {key.binding, {key.material.view().begin(), key.material.view().end()}, Bytes(128)};
}

}  // namespace

TEST_CASE("a fixed key and text take as long as random ones" * doctest::test_suite("vault/engine/timing")) {
  vaultEngine();
  std::vector<Trial> rsaKeys(30);
  std::ranges::generate(rsaKeys, [] { return newRsa1024(65537); });
  const auto rsa = [&](bool isFixed, uint64_t seed) {
    Trial trial = rsaKeys[isFixed ? 0 : seed % rsaKeys.size()];
    trial.input = zerosOrRandom(isFixed, 128, seed);
    trial.input[0] = 0;
    return trial;
  };
  CHECK(tBetween("RSA, doubled lane groups", VaultOperation::RsaSign, 1, rsa) < kLeakingT);
  CHECK(tBetween("RSA, windows", VaultOperation::RsaSign, 9, rsa) < kLeakingT);
  // A fixed scalar is 1, and any other key is zeros.
  const auto checkEven = [](const char* name, VaultOperation operation, const KeyBinding& binding,
                            const std::function<Bytes(bool, uint64_t)>& inputOf) {
    CHECK(tBetween(name, operation, 1, [&](bool isFixed, uint64_t seed) {
            Trial trial{binding, zerosOrRandom(isFixed, binding.size, seed), inputOf(isFixed, ~seed)};
            if (vault::findEcCurve(binding.kind) != nullptr) trial.material.back() |= 1;
            return trial;
          }) < kLeakingT);
  };
  const auto bytes = [](size_t size) {
    return [size](bool isFixed, uint64_t seed) { return zerosOrRandom(isFixed, size, seed); };
  };
  for (const vault::EcCurve& curve : vault::kEcCurves) {
    checkEven(fmt::format("ECDSA, {}", curve.name).c_str(), VaultOperation::EcdsaSign, curve.binding(),
              bytes(size_t{2} * curve.size));
    const std::array peers = {pointOf(randomBytes(curve.size, 1)), pointOf(randomBytes(curve.size, 2)),
                              pointOf(randomBytes(curve.size, 3))};
    checkEven(fmt::format("ECDH, {}", curve.name).c_str(), VaultOperation::Derive, curve.binding(),
              [&](bool isFixed, uint64_t seed) { return peers.at(isFixed ? 0 : seed % 3); });
  }
  checkEven("Ed25519", VaultOperation::Ed25519Sign, bindingOf(PXC_VAULT_ED25519, 64), bytes(256));
  checkEven("X25519", VaultOperation::Derive, bindingOf(PXC_VAULT_X25519, 32),
            [](bool isFixed, uint64_t seed) {
              Bytes peer = zerosOrRandom(isFixed, 32, seed);
              peer[0] |= 9;
              return peer;
            });
  checkEven("HMAC", VaultOperation::HmacSha256, bindingOf(PXC_VAULT_HMAC_SHA256, 64), bytes(1024));
  checkEven("GCM", VaultOperation::AesGcmEncrypt, vault::aesBinding(256), [](bool isFixed, uint64_t seed) {
    return gcmItem(zerosOrRandom(isFixed, 12, seed), {}, zerosOrRandom(isFixed, 4096, seed));
  });
  checkEven("Key wrap", VaultOperation::AesKeyWrap, vault::aesBinding(256), bytes(48));
  checkEven("Key unwrap", VaultOperation::AesKeyUnwrap, vault::aesBinding(256), bytes(48));
  const auto aes = [](bool isFixed, uint64_t seed) {
    return Trial{vault::aesBinding(128), zerosOrRandom(isFixed, 16, seed),
                 zerosOrRandom(isFixed, 4112, ~seed)};
  };
  CHECK(tBetween("AES, encrypting", VaultOperation::AesCbcEncrypt, 1, aes) < kLeakingT);
  CHECK(tBetween("AES, decrypting", VaultOperation::AesCbcDecrypt, 1, aes) < kLeakingT);

  const auto decryption = [&](ByteView encoded) {
    Trial trial = rsaKeys[0];
    const vault::OpenSslKey key = vault::rsaKeyOf(trial.material, 65537);
    const vault::BigNumber number = numberFrom(encoded);
    BN_mod_exp(number.get(), number.get(), vault::numberOf(key.get(), "e").get(),
               vault::numberOf(key.get(), "n").get(), vault::BigNumberScratch(BN_CTX_new()).get());
    trial.input = pkcs1Item(bigEndianOf(number.get(), 128), trial.binding.size);
    return trial;
  };
  const Padding valid{2, 79};
  for (const auto& [name, other] : {std::pair("PKCS#1 v1.5, wrong type", Padding{1, 79}),
                                    {"PKCS#1 v1.5, no separator", {2, 0}},
                                    {"PKCS#1 v1.5, short padding", {2, 4}},
                                    {"PKCS#1 v1.5, empty message", {2, 127}}}) {
    CHECK(
        tBetween(name, VaultOperation::RsaDecryptPkcs1, 1, [&, &other = other](bool isFixed, uint64_t seed) {
          return decryption((isFixed ? valid : other).around(seed));
        }) < kLeakingT);
  }

  // The check of a result is meant to take longer for this exponent, by one product in 550.
  const Trial slower = newRsa1024(65539);
  CHECK(tBetween("control", VaultOperation::RsaSign, 1,
                 [&](bool isFixed, uint64_t /*seed*/) { return isFixed ? slower : rsaKeys[0]; }) > kLeakingT);
}

}  // namespace pxc::test
