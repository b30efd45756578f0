#include "base/host_crypto.h"
#include "tests/vault/engine/jobs.h"
#include "tests/vault/engine/oracles.h"

namespace pxc::test {
namespace {

using enum VaultOperation;

uint32_t loadSymmetric(pxc_vault_key_type type, const Bytes& key) {
  return loadClearKey(bindingOf(type, key.size()), key);
}

ByteView tagIn(const Bytes& item) { return ByteView(item).subspan(offsetof(GcmHeader, tag), 16); }

}  // namespace

TEST_SUITE_BEGIN("vault/engine/symmetric");

TEST_CASE("the answers of RFC 4231, RFC 3394, RFC 5649 and GCM's own test case 4") {
  const auto mac = [](const Bytes& key, std::string_view text) {
    return toHex(runOne(HmacSha256, loadSymmetric(PXC_VAULT_HMAC_SHA256, key), behindRoom(32, viewOf(text)))
                     .bytes)
        .substr(0, 64);
  };
  CHECK(mac(Bytes(20, 0x0b), "Hi There") ==
        "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7");
  CHECK(mac(hex("4a656665"), "what do ya want for nothing?") ==
        "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");

  const auto wrapped = [](const char* key, const char* item) {
    return toHex(runOne(AesKeyWrap, loadSymmetric(PXC_VAULT_AES, hex(key)), hex(item)).bytes);
  };
  CHECK(wrapped("000102030405060708090a0b0c0d0e0f", "a6a6a6a6a6a6a6a600112233445566778899aabbccddeeff") ==
        "1fa68b0a8112b447aef34bd8fb5a7b829d3e862371d2cfe5");
  CHECK(wrapped("5840df6e29b02af1ab493b705bf16ea1ae8338f4dcc176a8", "a65959a600000007466f725061736900") ==
        "afbeb0f07dfbf5419200f2ccb50bb24f");

  const Bytes item = gcmItem(hex("cafebabefacedbaddecaf888"), hex("feedfacedeadbeeffeedfacedeadbeefabaddad2"),
                             hex("d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a72"
                                 "1c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b39"));
  const Work done =
      runOne(AesGcmEncrypt, loadSymmetric(PXC_VAULT_AES, hex("feffe9928665731c6d6a8f9467308308")), item);
  CHECK(toHex(tagIn(done.bytes)) == "5bc94fbc3221a5db94fae95ae7121a47");
}

TEST_CASE("HMAC is OpenSSL's for every size of key, and every size of message around a block's end") {
  std::vector<uint32_t> indices;
  for (size_t size = 1; size <= 64; ++size)
    indices.push_back(loadSymmetric(PXC_VAULT_HMAC_SHA256, randomBytes(size, size)));
  const auto messageOf = [](size_t i) {
    return randomBytes(i == 150 ? byEngine(PXC_VAULT_MAX_MESSAGE, 9000, 900) : i, i);
  };
  std::vector<Work> works;
  for (size_t i = 0; i < 200; ++i) works.push_back({indices[i % 64], behindRoom(32, messageOf(i))});
  works = runAll(HmacSha256, works);
  for (size_t i = 0; i < works.size(); ++i)
    CHECK_MESSAGE(
        toHex(works[i].bytes) ==
            toHex(hmacSha256(randomBytes(i % 64 + 1, i % 64 + 1), messageOf(i))) + toHex(messageOf(i)),
        i);
}

TEST_CASE("GCM is OpenSSL's both ways, and decrypts nothing that has been changed") {
  size_t seed = 0;
  for (const size_t associatedSize : {0, 1, 16, 495, 513}) {
    for (const size_t size : {size_t{0}, size_t{1}, size_t{17}, size_t{480}, size_t{496}, size_t{511},
                              size_t{512}, byEngine(500001, 70001, 1100)}) {
      INFO(associatedSize, " and ", size, " bytes");
      ++seed;
      const Bytes key = randomBytes(16 + 8 * (seed % 3), seed);
      const uint32_t index = loadSymmetric(PXC_VAULT_AES, key);
      const Bytes nonce = randomBytes(12, seed + 100);
      const Bytes associated = randomBytes(associatedSize, seed + 200);
      const Bytes text = randomBytes(size, seed + 300);
      const Bytes sealed = gcmByOpenSsl(key, nonce, associated, text);
      const Bytes item = gcmItem(nonce, associated, ByteView(sealed).first(size), ByteView(sealed).last(16));
      REQUIRE(runOne(AesGcmEncrypt, index, gcmItem(nonce, associated, text)).bytes == item);

      std::vector<Work> given(4, {index, item});
      given[1].bytes[seed % 12] ^= 1;
      given[2].bytes[16 + seed % 16] ^= 0x80;
      given[3].bytes[size != 0 ? item.size() - 1 : 31 + associatedSize] ^= 1;
      const std::vector<Work> done = runAll(AesGcmDecrypt, given);
      CHECK((done[0].status == ItemStatus::Done &&
             done[0].bytes == gcmItem(nonce, associated, text, tagIn(item))));
      for (size_t i = 1; i < done.size(); ++i)
        CHECK((done[i].status == ItemStatus::Inauthentic && done[i].bytes == given[i].bytes));
    }
  }
}

TEST_CASE("key wrap is OpenSSL's both ways") {
  for (const size_t size : {size_t{16}, size_t{24}, size_t{32}, size_t{344}, byEngine(4096, 4096, 520)}) {
    const Bytes key = randomBytes(16 + size / 8 % 3 * 8, size);
    const uint32_t index = loadSymmetric(PXC_VAULT_AES, key);
    Bytes clear(8, 0xa6);
    append(clear, randomBytes(size, 1));
    const Bytes wrapped = keyWrapByOpenSsl(key, ByteView(clear).subspan(8), false);
    CHECK(runOne(AesKeyWrap, index, clear).bytes == wrapped);
    CHECK(runOne(AesKeyUnwrap, index, wrapped).bytes == clear);
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
