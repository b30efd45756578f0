// Keys on the device. They cannot be read back, so each is judged by what it encrypts.
#include "api/handles.h"
#include "tests/support/vector.h"

namespace pxc::test {
namespace {

KeyHandle derive(const KeyHandle& parent, const char* cipher, ByteView salt, ByteView info) {
  return create<KeyHandle>(pxc_key_derive, parent.get(), cipher, salt.data(), salt.size(), info.data(),
                           info.size());
}

void checkKeyIs(const KeyHandle& key, const char* cipher, Bytes secret) {
  Vector vector = Vector::make(cipherNamed(cipher), 40, 1);
  secret.resize(vector.secret.size());
  vector.secret = secret;
  vector.answer();
  Bytes text = vector.plaintext;
  Bytes tag(vector.tag.size());
  pxc_message message = vector.message(key, hostMemory(text), hostMemory(text), tag);
  REQUIRE(pxc_encrypt(engine(), &message, 1, nullptr) == PXC_OK);
  CHECK(text == vector.ciphertext);
  CHECK(tag == vector.tag);
}

}  // namespace

TEST_SUITE_BEGIN("engine/key");

TEST_CASE("HKDF gives RFC 5869's answers 1 and 3") {
  const KeyHandle parent = importKey(engine(), nullptr, Bytes(22, 0x0b));
  checkKeyIs(derive(parent, "aes-256-ctr", hex("000102030405060708090a0b0c"), hex("f0f1f2f3f4f5f6f7f8f9")),
             "aes-256-ctr", hex("3cb25f25faacd57a90434f64d0362f2a2d2d0a90cf1a5a4c5db02d56ecc4c5bf"));
  const char* other = canRun("aes-256-gcm") ? "aes-256-gcm" : "chacha20";
  checkKeyIs(derive(parent, other, {}, {}), other,
             hex("8da4e775a563c18f715f802a063c5a31b8a11f5c5ee1879ec3454e5f3c738d2d"));
}

TEST_CASE("HKDF equals OpenSSL's HMAC around SHA-256's block boundaries") {
  const std::array<std::array<size_t, 3>, 7> sizes = {
      {{1, 0, 0}, {16, 32, 54}, {55, 64, 55}, {56, 65, 63}, {63, 1, 118}, {64, 300, 119}, {32, 13, 256}}};
  for (const auto& [secretSize, saltSize, infoSize] : sizes) {
    const Bytes secret = randomBytes(secretSize, 1);
    const Bytes salt = randomBytes(saltSize, 2);
    const Bytes info = randomBytes(infoSize, 3);
    const KeyHandle parent = importKey(engine(), nullptr, secret);
    const Bytes child = reference::hkdf(secret, salt, info, 32);
    const char* cipher = canRun("aes-192-gcm") ? "aes-192-gcm" : "aes-192-ctr";
    checkKeyIs(derive(parent, cipher, salt, info), cipher, child);
    checkKeyIs(derive(derive(parent, nullptr, salt, info), "aes-128-ctr", info, {}), "aes-128-ctr",
               reference::hkdf(child, info, {}, 16));
  }
}

TEST_CASE("a key keeps working as others come and go, and after its engine is destroyed") {
  const Vector vector =
      Vector::make(cipherNamed(canRun("aes-128-gcm") ? "aes-128-gcm" : "aes-128-ctr"), 100, 1);
  engine();
  EngineHandle other = createEngine(backendName(), variantName());
  const KeyHandle key = importKey(other.get(), vector.cipher.c_str(), vector.secret);
  std::vector<KeyHandle> otherKeys;
  for (uint64_t i = 0; i < 100; ++i)
    otherKeys.push_back(importKey(other.get(), "aes-256-ctr", randomBytes(32, i)));
  otherKeys.clear();
  other.reset();

  const pxc_stream_options options{sizeof options, PXC_ENCRYPT, vector.iv.data(), vector.iv.size()};
  const auto stream = create<StreamHandle>(pxc_stream_begin, key.get(), &options);
  Bytes text = vector.plaintext;
  CHECK(pxc_stream_update(stream.get(), hostMemory(text), hostMemory(text), nullptr) == PXC_OK);
  CHECK(text == vector.ciphertext);
}

// The scan of a player's memory may be unable to read a driver's mapping, so this test reads it from inside.
TEST_CASE("the staging holds no key and no text after a call") {
  const Cipher& cipher = cipherNamed(canRun("aes-256-gcm") ? "aes-256-gcm" : "chacha20");
  checkOnDevice(Vector::make(cipher, 100000, 1));
  checkOnHost(Vector::make(cipher, 100000, 2));
  const KeyHandle key = importKey(engine(), nullptr, randomBytes(64, 1));
  const ByteView staging = engine()->engine->backend->staging().host;
  CHECK(std::count(staging.begin(), staging.end(), 0) == staging.size());
}

TEST_SUITE_END();

}  // namespace pxc::test
