#include <set>

#include "base/host_crypto.h"
#include "tests/vault/engine/emulated_engine.h"
#include "tests/vault/engine/jobs.h"
#include "vault/algorithms/algorithm.h"
#include "vault/algorithms/ec.h"

namespace pxc::test {
namespace {

Bytes orderOf(const vault::EcCurve& curve) {
  return hex(curve.size == 32 ? "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551"
                              : "ffffffffffffffffffffffffffffffffffffffffffffffff"
                                "c7634d81f4372ddf581a0db248b0a77aecec196accc52973");
}

Bytes smallNumber(uint8_t value, size_t size) { return behindRoom(size - 1, {&value, 1}); }

Bytes ecdsaItem(Bytes digest) {
  digest.resize(2 * digest.size());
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
  Bytes nonce;
  while (nonce.size() < secret.size()) append(nonce, value = hmacSha256(key, value));
  nonce.resize(secret.size());
  return nonce;
}

void checkSignatures(const vault::EcCurve& curve) {
  const size_t size = curve.size;
  Bytes last = orderOf(curve);
  --last.back();
  const Bytes one = smallNumber(1, size);
  std::vector<vault::OpenSslKey> keys;
  std::vector<uint32_t> indices;
  for (const Bytes& secret : {randomBytes(size, 1), one, last}) {
    keys.push_back(curve.keyFromPoint(pointOf(secret)));
    indices.push_back(loadClearKey(curve.binding(), secret));
  }
  const std::vector<Bytes> edges = {Bytes(size), Bytes(size, 0xff), orderOf(curve), last, one};
  const auto digestOf = [&](size_t i) { return i < 3 * edges.size() ? edges[i / 3] : randomBytes(size, i); };

  std::set<Bytes> rs;
  for (const size_t count : {size_t{1}, size_t{15}, size_t{33}, size_t{65}, size_t{129},
                             byEngine(size == 32 ? 30000 : 2000, 257, 257)}) {
    std::vector<Work> works;
    for (size_t i = 0; i < count; ++i) works.push_back({indices[i % 3], ecdsaItem(digestOf(i))});
    works = runAll(VaultOperation::EcdsaSign, works);
    for (size_t i = 0; i < count; ++i) {
      INFO(std::string(curve.name), ", item ", i, " of ", count);
      REQUIRE(works[i].status == ItemStatus::Done);
      REQUIRE(verifiesEcdsa(keys[i % 3].get(), digestOf(i), works[i].bytes));
      REQUIRE(rs.emplace(works[i].bytes.begin(), works[i].bytes.begin() + curve.size).second);
    }
  }
}

// The secret and the nonce for "sample" are from RFC 6979's appendix A.2.
void checkNonces(const vault::EcCurve& curve, const Bytes& secret, std::string_view nonceOfSample) {
  const Bytes usual = behindRoom(curve.size - 32, sha256(viewOf("sample")));
  REQUIRE(toHex(firstNonce(secret, usual, {})) == nonceOfSample);

  const Bytes seed = randomBytes(32, 5);
  const auto engine = startEmulatedEngine({vaultMasterKey(), vaultPageKey()}, seed);
  const uint32_t index = loadClearKey(curve.binding(), secret, *engine);
  Bytes pastOrder = orderOf(curve);
  pastOrder.back() += 5;
  Bytes position(16);
  for (const auto& [digest, reduced] : {std::pair{usual, usual}, {pastOrder, smallNumber(5, curve.size)}}) {
    Bytes fresh(32);
    ++position[0];
    chaCha20(seed, position, fresh);
    const Bytes signature = runOne(VaultOperation::EcdsaSign, index, ecdsaItem(digest), *engine).bytes;
    CHECK(toHex(ByteView(signature).first(curve.size)) ==
          toHex(ByteView(pointOf(firstNonce(secret, reduced, fresh))).first(curve.size)));
  }
}

}  // namespace

TEST_CASE("OpenSSL verifies ECDSA signatures at each number of lanes, and no nonce comes twice" *
          doctest::test_suite("vault/engine/ecdsa")) {
  for (const vault::EcCurve& curve : vault::kEcCurves) checkSignatures(curve);
}

// Any client can import such a scalar, and with a digest of zero no nonce gives a signature.
TEST_CASE("an invalid scalar signs nothing, and blocks nothing" * doctest::test_suite("vault/engine/ecdsa")) {
  for (const vault::EcCurve& curve : vault::kEcCurves) {
    const uint32_t validKey = loadClearKey(curve.binding(), randomBytes(curve.size, 1));
    const Bytes zeros = ecdsaItem(Bytes(curve.size));
    for (const Bytes& secret : {Bytes(curve.size), orderOf(curve), Bytes(curve.size, 0xff)}) {
      std::vector<Work> works(40, {validKey, zeros});
      works[0].key = loadClearKey(curve.binding(), secret);
      works = runAll(VaultOperation::EcdsaSign, works);
      CHECK((works[0].status == ItemStatus::Faulty && works[0].bytes == zeros));
      CHECK(works[1].status == ItemStatus::Done);
    }
  }
}

TEST_CASE("the nonce is RFC 6979's, with fresh bytes from ChaCha20 under the seed" *
          doctest::test_suite("vault/engine/ecdsa:arithmetic")) {
  checkNonces(vault::kP256, hex("c9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721"),
              "a6e3c57dd01abe90086538398355dd4c3b17aa873382b0f24d6129493d8aad60");
  checkNonces(
      vault::kP384,
      hex("6b9d3dad2e1b8c1c05b19875b6659f4de23c3b667bf297ba9aa47740787137d896d5724e4c70a825f872c9ea60d2edf5"),
      "180ae9f9aec5438a44bc159a1fcb277c7be54fa20e7cf404b490650a8acc414e375572342863c899f9f2edf9747a9b60");
}

}  // namespace pxc::test
