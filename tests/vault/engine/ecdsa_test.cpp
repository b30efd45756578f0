#include <set>

#include "base/host_crypto.h"
#include "tests/vault/engine/emulated_engine.h"
#include "tests/vault/engine/jobs.h"
#include "vault/algorithms/algorithm.h"
#include "vault/algorithms/p256.h"

namespace pxc::test {
namespace {

constexpr std::string_view kOrder = "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551";

Bytes ecdsaItem(Bytes digest) {
  digest.resize(64);
  return digest;
}

// RFC 6979, sections 3.2 and 3.6, on OpenSSL's HMAC.
Bytes firstNonce(ByteView secret, ByteView digest, ByteView fresh) {
  Digest key{};
  Digest value;
  value.fill(1);
  for (const int separator : {0, 1}) {
    Bytes text(value.begin(), value.end());
    text.push_back(static_cast<uint8_t>(separator));
    for (const ByteView part : {secret, digest, fresh}) append(text, part);
    key = hmacSha256(key, text);
    value = hmacSha256(key, value);
  }
  value = hmacSha256(key, value);
  return {value.begin(), value.end()};
}

}  // namespace

TEST_CASE("OpenSSL verifies ECDSA signatures at each number of lanes, and no nonce comes twice" *
          doctest::test_suite("vault/engine/ecdsa")) {
  Bytes last = hex(kOrder);
  --last.back();
  Bytes one(32);
  one.back() = 1;
  std::vector<vault::OpenSslKey> keys;
  std::vector<uint32_t> indices;
  for (const Bytes& secret : {randomBytes(32, 1), one, last}) {
    keys.push_back(vault::p256KeyFromPoint(pointOf(secret)));
    indices.push_back(loadClearKey(vault::p256Binding(), secret));
  }
  const std::vector<Bytes> edges = {Bytes(32), Bytes(32, 0xff), hex(kOrder), last, one};
  const auto digestOf = [&](size_t i) { return i < 3 * edges.size() ? edges[i / 3] : randomBytes(32, i); };

  std::set<Bytes> rs;
  for (const size_t count :
       {size_t{1}, size_t{15}, size_t{33}, size_t{65}, size_t{129}, byEngine(30000, 257, 257)}) {
    std::vector<Work> works;
    for (size_t i = 0; i < count; ++i) works.push_back({indices[i % 3], ecdsaItem(digestOf(i))});
    works = runAll(VaultOperation::EcdsaSign, works);
    for (size_t i = 0; i < count; ++i) {
      INFO("item ", i, " of ", count);
      REQUIRE(works[i].status == ItemStatus::Done);
      REQUIRE(verifiesEcdsa(keys[i % 3].get(), digestOf(i), works[i].bytes));
      REQUIRE(rs.emplace(works[i].bytes.begin(), works[i].bytes.begin() + 32).second);
    }
  }
}

// Any client can import such a scalar, and with a digest of zero no nonce gives a signature.
TEST_CASE("an invalid scalar signs nothing, and blocks nothing" * doctest::test_suite("vault/engine/ecdsa")) {
  const uint32_t validKey = loadClearKey(vault::p256Binding(), randomBytes(32, 1));
  for (const Bytes& secret : {Bytes(32), hex(kOrder), Bytes(32, 0xff)}) {
    std::vector<Work> works(40, {validKey, Bytes(64)});
    works[0].key = loadClearKey(vault::p256Binding(), secret);
    works = runAll(VaultOperation::EcdsaSign, works);
    CHECK((works[0].status == ItemStatus::Faulty && works[0].bytes == Bytes(64)));
    CHECK(works[1].status == ItemStatus::Done);
  }
}

TEST_CASE("the nonce is RFC 6979's, with fresh bytes from ChaCha20 under the seed" *
          doctest::test_suite("vault/engine/ecdsa:arithmetic")) {
  // From the RFC's appendix A.2.5.
  const Bytes secret = hex("c9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721");
  const Digest sample = sha256(viewOf("sample"));
  REQUIRE(toHex(firstNonce(secret, sample, {})) ==
          "a6e3c57dd01abe90086538398355dd4c3b17aa873382b0f24d6129493d8aad60");

  const Bytes seed = randomBytes(32, 5);
  const auto engine = startEmulatedEngine({vaultMasterKey(), vaultPageKey()}, seed);
  const uint32_t index = loadClearKey(vault::p256Binding(), secret, *engine);
  Bytes pastOrder = hex(kOrder);
  pastOrder.back() += 5;
  Bytes five(32);
  five.back() = 5;
  Bytes position(16);
  const Bytes usual(sample.begin(), sample.end());
  for (const auto& [digest, reduced] : {std::pair{usual, usual}, {pastOrder, five}}) {
    Bytes fresh(32);
    ++position[0];
    chaCha20(seed, position, fresh);
    const Bytes signature = runOne(VaultOperation::EcdsaSign, index, ecdsaItem(digest), *engine).bytes;
    CHECK(toHex(signature).substr(0, 64) == toHex(pointOf(firstNonce(secret, reduced, fresh))).substr(0, 64));
  }
}

}  // namespace pxc::test
