#include "vault/algorithms/aes.h"
#include "tests/vault/engine/jobs.h"
#include "vault/algorithms/algorithm.h"

namespace pxc::test {

TEST_CASE("AES-CBC equals OpenSSL, with a key, its size and a length for each item" *
          doctest::test_suite("vault/engine/aes")) {
  std::vector<std::pair<uint32_t, Bytes>> keys;
  for (const uint32_t bits : {128, 128, 192, 256, 128}) {
    const Bytes secret = randomBytes(bits / 8, keys.size());
    keys.emplace_back(loadClearKey(vault::aesBinding(bits), secret), secret);
  }
  const std::vector<size_t> blockCounts = {
      0, 1, 2, 31, 32, 33, 255, 256, 257, 1024, byEngine(32768, 32768, 513)};
  std::vector<Work> plaintexts;
  std::vector<Work> ciphertexts;
  for (size_t i = 0; i < byEngine(1100, 55, 33); ++i) {
    // The first warp has only short keys, and so fewer rounds.
    const auto& [index, secret] = keys[i < 8 ? i % 2 : i % keys.size()];
    Bytes text = randomBytes(16 + 16 * blockCounts[i % blockCounts.size()], i);
    plaintexts.push_back({index, text});
    reference::Encryptor(fmt::format("aes-{}-cbc", 8 * secret.size()), secret, ByteView(text).first(16))
        .update(MutableBytes(text).subspan(16));
    ciphertexts.push_back({index, text});
  }
  const auto encrypted = runAll(VaultOperation::AesCbcEncrypt, plaintexts);
  const auto decrypted = runAll(VaultOperation::AesCbcDecrypt, ciphertexts);
  for (size_t i = 0; i < plaintexts.size(); ++i) {
    INFO("item ", i);
    REQUIRE((encrypted[i].status == ItemStatus::Done && decrypted[i].status == ItemStatus::Done));
    REQUIRE(encrypted[i].bytes == ciphertexts[i].bytes);
    REQUIRE(decrypted[i].bytes == plaintexts[i].bytes);
  }
}

}  // namespace pxc::test
