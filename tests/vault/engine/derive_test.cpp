#include <set>

#include "tests/vault/engine/jobs.h"
#include "tests/vault/engine/oracles.h"
#include "vault/algorithms/ec.h"

namespace pxc::test {
namespace {

using enum VaultOperation;

std::string derivedInHex(pxc_vault_key_type type, const Bytes& key, ByteView peer) {
  const Work done = runOne(Derive, loadClearKey(bindingOf(type, key.size()), key), peer);
  REQUIRE(done.status == ItemStatus::Done);
  return toHex(ByteView(done.bytes).first(key.size()));
}

// Follows age's specification.
Bytes stanzaBody(ByteView secret, ByteView share, ByteView recipient, Bytes fileKey) {
  Bytes salt(share.begin(), share.end());
  append(salt, recipient);
  reference::Encryptor aead("chacha20-poly1305",
                            reference::hkdf(secret, salt, viewOf("age-encryption.org/v1/X25519"), 32),
                            Bytes(12));
  aead.update(fileKey);
  append(fileKey, aead.finish());
  return fileKey;
}

Bytes fileKeyItem(ByteView recipient, ByteView next, const Bytes& fileKey, uint64_t seed) {
  const Bytes ephemeral = randomBytes(32, seed);
  Bytes item = rawPublicKeyOf("X25519", ephemeral);
  append(item, stanzaBody(reference::x25519(ephemeral, recipient), item, recipient, fileKey));
  append(item, next);
  append(item, recipient);
  return item;
}

}  // namespace

TEST_SUITE_BEGIN("vault/engine/derive");

TEST_CASE("the shared secrets of RFC 5903 and RFC 7748") {
  CHECK(derivedInHex(PXC_VAULT_P256, hex("c88f01f510d9ac3f70a292daa2316de544e9aab8afe84049c62a9c57862d1433"),
                     pointOf(hex("c6ef9c5d78ae012a011164acb397ce2088685d8f06bf9be0b283ab46476bee53"))) ==
        "d6840f6b42f6edafd13116e0e12565202fef8e9ece7dce03812464d04b9442de");
  CHECK(derivedInHex(PXC_VAULT_P384,
                     hex("099f3c7034d4a2c699884d73a375a67f7624ef7c6b3c0f160647b67414dce655e35b538041e649ee3fa"
                         "ef896783ab194"),
                     pointOf(hex("41cb0779b4bdb85d47846725fbec3c9430fab46cc8dc5060855cc9bda0aa2942e0308312916"
                                 "b8ed2960e4bd55a7448fc"))) ==
        "11187331c279962d93d604243fd592cb9d0a926f422e47187521287e7156c5c4d603135569b9e9d09cf5d4a270f59746");
  CHECK(derivedInHex(PXC_VAULT_X25519,
                     hex("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a"),
                     hex("de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f")) ==
        "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742");
  // This peer has its top bit set.
  CHECK(derivedInHex(PXC_VAULT_X25519,
                     hex("4b66e9d4d1b4673c5ad22691957d6af5c11b6421e0ea01d42ca4169e7918ba0d"),
                     hex("e5210f12786811d3f4b7959d0538ae2c31dbe7106fc03c3efc4cd549c715a493")) ==
        "95cbde9476e8907d7aade45cb4b873f88b595a68799fa152e6f8f7647aac7957");
}

TEST_CASE("a job that mixes the three curves gives OpenSSL's secrets") {
  std::vector<Work> works;
  std::vector<Bytes> expected;
  for (size_t run = 0; run < byEngine(60, 6, 3); ++run) {
    const pxc_vault_key_type type = std::array{PXC_VAULT_P256, PXC_VAULT_P384, PXC_VAULT_X25519}[run % 3];
    Bytes key = randomBytes(type == PXC_VAULT_P384 ? 48 : 32, run);
    if (run / 3 == 1) std::fill(key.begin(), key.end() - 1, 0);
    const uint32_t index = loadClearKey(bindingOf(type, key.size()), key);
    for (size_t i = 0; i < byEngine(37, 5, 3); ++i) {
      const Bytes peer = randomBytes(key.size(), 1000 + works.size());
      works.push_back({index, type == PXC_VAULT_X25519 ? peer : pointOf(peer)});
      expected.push_back(type == PXC_VAULT_X25519 ? reference::x25519(key, peer) : ecdhByOpenSsl(key, peer));
    }
  }
  works = runAll(Derive, works);
  for (size_t i = 0; i < works.size(); ++i) {
    INFO("item ", i);
    REQUIRE(works[i].status == ItemStatus::Done);
    REQUIRE(toHex(ByteView(works[i].bytes).first(expected[i].size())) == toHex(expected[i]));
  }
}

TEST_CASE("a point that is off the curve, unreduced or of low order gives nothing, and spoils no other") {
  const auto checkRefused = [](uint32_t key, const Bytes& good, std::vector<Bytes> bad) {
    std::vector<Work> works = {{key, good}};
    for (const Bytes& point : bad) works.push_back({key, point});
    works = runAll(Derive, works);
    CHECK(works[0].status == ItemStatus::Done);
    for (size_t i = 0; i < bad.size(); ++i)
      CHECK_MESSAGE((works[i + 1].status == ItemStatus::BadPoint && works[i + 1].bytes == bad[i]), i);
  };
  for (const vault::EcCurve& curve : vault::kEcCurves) {
    const Bytes good = pointOf(randomBytes(curve.size, 1));
    std::vector<Bytes> bad = {good, Bytes(good.size()), Bytes(good.size(), 0xff)};
    bad[0].back() ^= 1;
    // P-256 has a point with an x of zero, which is the prime when it is not reduced.
    if (curve.type == PXC_VAULT_P256)
      bad.push_back(
          hex("ffffffff00000001000000000000000000000000ffffffffffffffffffffffff"
              "66485c780e2f83d72433bd5d84a06bb6541c2af31dae871728bf856a174f93f4"));
    checkRefused(loadClearKey(curve.binding(), randomBytes(curve.size, 2)), good, bad);
  }
  Bytes one(32);
  one[0] = 1;
  checkRefused(loadClearKey(bindingOf(PXC_VAULT_X25519, 32), randomBytes(32, 3)), randomBytes(32, 4),
               {Bytes(32), one, hex("e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800"),
                hex("edffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f")});
}

TEST_CASE("a rewrapped stanza has the same file key for the next recipient, under a new share") {
  const Bytes own = randomBytes(32, 1);
  const Bytes next = randomBytes(32, 2);
  const Bytes ownPublic = rawPublicKeyOf("X25519", own);
  const Bytes nextPublic = rawPublicKeyOf("X25519", next);
  const uint32_t index = loadClearKey(bindingOf(PXC_VAULT_X25519, 32), own);
  std::vector<Work> given;
  for (size_t i = 0; i < byEngine(700, 12, 12); ++i)
    given.push_back({index, fileKeyItem(ownPublic, nextPublic, randomBytes(16, i), 100 + i)});
  given[1].bytes[32] ^= 1;
  given[3].bytes[63] ^= 1;
  given[4].bytes = fileKeyItem(nextPublic, nextPublic, Bytes(16), 4);
  std::fill_n(given[6].bytes.begin(), 32, 0);
  std::fill_n(&given[7].bytes[64], 32, 0);
  const std::vector<Work> done = runAll(RewrapFileKey, given);
  std::set<std::string> shares;
  for (size_t i = 0; i < done.size(); ++i) {
    INFO("item ", i);
    const ByteView share = ByteView(done[i].bytes).first(32);
    if (i == 1 || i == 3 || i == 4 || i == 6 || i == 7) {
      CHECK((done[i].status == (i < 6 ? ItemStatus::Inauthentic : ItemStatus::BadPoint) &&
             done[i].bytes == given[i].bytes));
      continue;
    }
    REQUIRE(done[i].status == ItemStatus::Done);
    CHECK(toHex(ByteView(done[i].bytes).subspan(32, 32)) ==
          toHex(stanzaBody(reference::x25519(next, share), share, nextPublic, randomBytes(16, i))));
    CHECK(shares.insert(toHex(share)).second);
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
