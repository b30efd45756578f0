#include "tests/vault/engine/emulated_warp.h"
#include "tests/vault/engine/jobs.h"
#include "tests/vault/engine/oracles.h"

namespace pxc::test {
namespace {

uint32_t loadEd25519(Bytes privateKey) {
  append(privateKey, rawPublicKeyOf("ED25519", privateKey));
  return loadClearKey(bindingOf(PXC_VAULT_ED25519, 64), privateKey);
}

}  // namespace

TEST_SUITE_BEGIN("vault/engine/ed25519");

TEST_CASE("RFC 8032's first three signatures") {
  const std::array<std::array<const char*, 3>, 3> vectors{
      {{"9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60", "",
        "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155"
        "5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b"},
       {"4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb", "72",
        "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da"
        "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00"},
       {"c5aa8df43f9f837bedb7442f31dcb7b166d38535076f094b85ce3a2e0b4458f7", "af82",
        "6291d657deec24024827e69c3abe01a30ce548a284743a445e3680d7db5ac3ac"
        "18ff9b538d16f290ae67f760984dc6594a7c15e9716ed28dc027beceea1ec40a"}}};
  for (const auto& [key, message, signature] : vectors) {
    const Work done =
        runOne(VaultOperation::Ed25519Sign, loadEd25519(hex(key)), behindRoom(64, hex(message)));
    CHECK(toHex(done.bytes) == std::string(signature) + message);
  }
}

TEST_CASE("signatures are OpenSSL's at each number of lanes, and at every size around a block's end") {
  const std::array keys = {randomBytes(32, 1), Bytes(32), Bytes(32, 0xff)};
  std::vector<uint32_t> indices;
  for (const Bytes& key : keys) indices.push_back(loadEd25519(key));
  const auto messageOf = [](size_t i) {
    return randomBytes(i == 5 ? byEngine(PXC_VAULT_MAX_MESSAGE, 9000, 900) : i % 260, i);
  };
  for (const size_t count : {size_t{6}, size_t{33}, size_t{65}, size_t{129}, byEngine(20000, 260, 260)}) {
    std::vector<Work> works;
    for (size_t i = 0; i < count; ++i) works.push_back({indices[i % 3], behindRoom(64, messageOf(i))});
    works = runAll(VaultOperation::Ed25519Sign, works);
    for (size_t i = 0; i < count; ++i) {
      INFO("item ", i, " of ", count);
      Bytes expected = ed25519ByOpenSsl(keys[i % 3], messageOf(i));
      append(expected, messageOf(i));
      REQUIRE((works[i].status == ItemStatus::Done && works[i].bytes == expected));
    }
  }
}

TEST_SUITE_END();

// Either fault would give a second signature with the same nonce.
TEST_CASE("a wrong product, or a message that changes between its passes, releases no signature" *
          doctest::test_suite("vault/engine/ed25519:faults")) {
  const Bytes key = randomBytes(32, 1);
  const uint32_t index = loadEd25519(key);
  const Bytes item = behindRoom(64, randomBytes(100, 2));
  multipliesUntilFault = UINT64_MAX;
  const Bytes right = runOne(VaultOperation::Ed25519Sign, index, item).bytes;
  const uint64_t products = UINT64_MAX - multipliesUntilFault;
  size_t withheld = 0;
  for (uint64_t step = 1; step <= 40; ++step) {
    multipliesUntilFault = products * step / 40;
    const Work done = runOne(VaultOperation::Ed25519Sign, index, item);
    withheld += done.status == ItemStatus::Faulty ? 1 : 0;
    CHECK(done.bytes == (done.status == ItemStatus::Done ? right : item));
  }
  CHECK(withheld >= 30);

  multipliesUntilFault = products / 10;
  otherFault = [] { vaultEngine().slot(0).data[64 + 99] ^= 1; };
  const Work done = runOne(VaultOperation::Ed25519Sign, index, item);
  otherFault = {};
  CHECK((done.status == ItemStatus::Faulty && std::ranges::equal(ByteView(done.bytes).first(64), Bytes(64))));
}

}  // namespace pxc::test
