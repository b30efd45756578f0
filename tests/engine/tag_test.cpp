// GCM and ChaCha20-Poly1305: their counters, their lengths and their tags.
#include <numeric>

#include "engine/backend.h"
#include "tests/support/vector.h"

namespace pxc::test {
namespace {

// GCM counts from a hash of any IV that is not 12 bytes. Under the key 00 01 .. 0f, these hash to counters
// that end in fffffffd and fff00123.
Vector wrappingGcm(const char* iv, size_t size) {
  Vector vector = Vector::make(cipherNamed("aes-128-gcm"), size, 5);
  vector.secret = hex("000102030405060708090a0b0c0d0e0f");
  vector.iv = hex(iv);
  vector.answer();
  return vector;
}
constexpr const char* kWrapsAtOnce = "d062955557b2ba98a1e2b8446f926383";
constexpr const char* kWrapsAfter16Mib = "6832e855bfa64fb69870c48d72650f98";

}  // namespace

TEST_SUITE_BEGIN("engine/tag");

TEST_CASE("GCM carries through 32 bits of its counter") {
  checkOnHost(wrappingGcm(kWrapsAtOnce, 5000));
  checkOnDevice(wrappingGcm(kWrapsAtOnce, 5000));
  checkOnDevice(wrappingGcm(kWrapsAfter16Mib, (onDiscreteGpu() ? 200 : 2) * kMiB + 40017));
  // Among other messages, it is cut into tasks.
  if (onDiscreteGpu()) checkAsBatch(std::vector(2, wrappingGcm(kWrapsAfter16Mib, 40 * kMiB)));
  // The IV does what it was chosen for: block 2 is the counter that ends in zeros.
  const Vector gcm = wrappingGcm(kWrapsAtOnce, 48);
  Bytes third(gcm.plaintext.begin() + 32, gcm.plaintext.end());
  reference::Encryptor("aes-128-ctr", gcm.secret, hex("0123456789abcdef0123456700000000")).update(third);
  CHECK(third == Bytes(gcm.ciphertext.begin() + 32, gcm.ciphertext.end()));
}

TEST_CASE("GCM takes every length of IV, tag and associated data") {
  Vector vector = Vector::make(cipherNamed("aes-192-gcm"), 77, 1);
  for (const size_t size : {1, 11, 13, 16, 17, 128}) {
    vector.iv = randomBytes(size, size);
    vector.answer();
    checkOnHost(vector);
  }
  for (const size_t size : {size_t{1}, size_t{16}, size_t{70001}, kMaxAadSize}) {
    vector.aad = randomBytes(size, size);
    vector.answer();
    checkOnDevice(vector);
  }
  for (const size_t size : {15, 12, 8, 4}) {
    vector.tag.resize(size);
    checkOnHost(vector);
  }
}

TEST_CASE("a change to any part fails, and the output is zeroed") {
  for (Bytes Vector::*part :
       {&Vector::secret, &Vector::iv, &Vector::aad, &Vector::ciphertext, &Vector::tag}) {
    for (const int kind : {0, 1, 2, 3}) {
      const bool atEnd = kind % 2 == 1;
      Vector vector = Vector::make(cipherNamed(kind < 2 ? "aes-128-gcm" : "chacha20-poly1305"), 10007, 3);
      (atEnd ? (vector.*part).back() : (vector.*part).front()) ^= 0x10;
      vector.forged = true;
      checkOnHost(vector);
      checkOnDevice(vector, 16, 3);
    }
  }
}

TEST_CASE("Poly1305 takes long associated data, and ciphertext that fills every limb") {
  Vector vector = Vector::make(cipherNamed("chacha20-poly1305"), 300001, 1);
  for (size_t i = 0; i < vector.plaintext.size(); ++i)
    vector.plaintext[i] ^= static_cast<uint8_t>(~vector.ciphertext[i]);
  for (const size_t size : {size_t{0}, size_t{16}, size_t{70001}, kMaxAadSize}) {
    vector.aad.assign(size, 0xff);
    vector.answer();
    REQUIRE(vector.ciphertext == Bytes(300001, 0xff));
    checkOnDevice(vector);
  }
}

// Under the key 00 01 .. 1f and an IV that starts with this byte, these hash to 0, 4, 5 and 2^130 - 6.
TEST_CASE("Poly1305 reduces fully on both sides of its modulus") {
  for (const auto& row :
       {std::pair{11, "65161cc33028c5fa304d23a0483d130c"}, std::pair{2, "59f63ade55998bd88c278843dd32192b"},
        std::pair{0, "14f22c9ab555c2c6733fc08c5b4302c5"}, std::pair{0, "d1752f20d2ce97c8668996a5e6916f67"}}) {
    Vector vector{"chacha20-poly1305", Bytes(32), Bytes(12), {}, hex(row.second)};
    std::iota(vector.secret.begin(), vector.secret.end(), uint8_t{0});
    vector.iv[0] = static_cast<uint8_t>(row.first);
    vector.answer();
    vector.plaintext = vector.ciphertext;
    vector.answer();
    REQUIRE(vector.ciphertext == hex(row.second));
    checkOnHost(vector);
  }
}

TEST_CASE("ChaCha20-Poly1305 refuses other sizes of IV and tag, and a counter that would repeat") {
  const Vector vector = Vector::make(cipherNamed("chacha20-poly1305"), 16, 1);
  const KeyHandle key = vector.key();
  Bytes text(16);
  Bytes tag(16);
  const auto statusWith = [&](size_t ivSize, size_t tagSize, uint64_t size) {
    pxc_message message =
        vector.message(key, pxc_host_memory(text.data(), size), pxc_host_memory(text.data(), size), tag);
    message.iv_size = ivSize;
    message.tag_size = tagSize;
    return pxc_encrypt(engine(), &message, 1, nullptr);
  };
  CHECK(statusWith(8, 16, 16) == PXC_ERROR_IV_SIZE);
  CHECK(statusWith(12, 12, 16) == PXC_ERROR_TAG_SIZE);
  CHECK(statusWith(12, 16, (uint64_t{1} << 38) - 63) == PXC_ERROR_COUNTER_EXHAUSTED);
}

TEST_CASE("a forgery longer than the staging is zeroed") {
  Vector vector = wrappingGcm(kWrapsAfter16Mib, Staging::kSize + 12345);
  checkOnHost(vector);
  vector.ciphertext.back() ^= 1;
  vector.forged = true;
  checkOnHost(vector);
}

TEST_SUITE_END();

TEST_CASE("NIST's GCM decryption vectors" * doctest::test_suite("engine/tag:nist")) {
  const std::vector<Vector> vectors = readVectors(publicVectors("nist/gcmDecrypt128.rsp"), "gcm");
  REQUIRE(vectors.size() > 1000);
  for (size_t at = 0; at < vectors.size(); at += 1000) {
    checkAsBatch(std::span(vectors).subspan(at, std::min<size_t>(1000, vectors.size() - at)));
  }
}

}  // namespace pxc::test
