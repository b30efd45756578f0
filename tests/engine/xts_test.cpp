// XTS's sectors, and its stealing.
#include "tests/support/vector.h"

namespace pxc::test {
namespace {

Vector inSectors(const char* cipher, size_t sectorSize, size_t size,
                 const char* firstSector = "feffffff000000000000000000000000") {
  Vector vector = Vector::make(cipherNamed(cipher), 16, size);
  vector.iv = hex(firstSector);
  vector.plaintext = vector.ciphertext = randomBytes(size, sectorSize);
  reference::Encryptor(cipher, vector.secret, vector.iv, {}, sectorSize).update(vector.ciphertext);
  return vector;
}

void checkSectors(const Vector& vector, size_t sectorSize) {
  INFO(vector.cipher, ", sectors of ", sectorSize, ", size ", vector.plaintext.size());
  const pxc_call_options options{sizeof options, nullptr, 0, sectorSize};
  const KeyHandle key = vector.key();
  const OnDevice device(vector.plaintext);
  Bytes text(vector.plaintext.size());
  Bytes noTag;
  pxc_message message = vector.message(key, device.all(), device.all(), noTag);
  REQUIRE(pxc_encrypt(engine(), &message, 1, &options) == PXC_OK);
  CHECK(device.read() == vector.ciphertext);
  message.output = hostMemory(text);
  REQUIRE(pxc_decrypt(engine(), &message, 1, &options) == PXC_OK);
  CHECK(text == vector.plaintext);
}

}  // namespace

TEST_SUITE_BEGIN("engine/xts");

TEST_CASE("sectors of any size equal OpenSSL's, with a short one last") {
  for (size_t sectorSize = 16; sectorSize < 34; ++sectorSize)
    checkSectors(inSectors("aes-128-xts", sectorSize, 70 * sectorSize + 16), sectorSize);
  for (const size_t sectorSize : {512, 520, 4096, 4111, 65536, 1048575, 1048576}) {
    for (const size_t last : {0, 16, 31, 500})
      checkSectors(inSectors("aes-256-xts", sectorSize, (sectorSize < 5000 ? 67 : 2) * sectorSize + last),
                   sectorSize);
  }
}

TEST_CASE("the sector's number carries through 128 bits, and goes on across tasks and stages") {
  for (const char* first : {"fdffffffffffffff0000000000000000", "fdffffffffffffffffffffff07000000",
                            "fdffffffffffffffffffffffffffffff"})
    checkSectors(inSectors("aes-128-xts", 512, 5120, first), 512);
  checkSectors(inSectors("aes-128-xts", 520, 520 * 17000 + 17), 520);
  checkSectors(inSectors("aes-128-xts", 17, size_t{17} * 300000), 17);
}

TEST_CASE("pieces of any size give the whole message's bytes") {
  for (const size_t sectorSize : {16, 520, 20000}) {
    const Vector vector = inSectors("aes-256-xts", sectorSize, sectorSize == 16 ? 50016 : 50021);
    const auto begin = [&](pxc_direction direction) {
      const pxc_stream_options options{sizeof options, direction, vector.iv.data(), 16, nullptr, 0, 0,
                                       sectorSize};
      return create<StreamHandle>(pxc_stream_begin, vector.key().get(), &options);
    };
    CHECK(throughStream(begin(PXC_ENCRYPT), vector.plaintext, sectorSize) == vector.ciphertext);
    CHECK(throughStream(begin(PXC_DECRYPT), vector.ciphertext, sectorSize) == vector.plaintext);
  }
}

TEST_CASE("a derived key has two halves of HKDF's output") {
  const KeyHandle parent = importKey(engine(), nullptr, Bytes(22, 0x0b));
  const auto key = create<KeyHandle>(pxc_key_derive, parent.get(), "aes-256-xts", nullptr, 0, nullptr, 0);
  Vector vector = Vector::make(cipherNamed("aes-256-xts"), 40, 1);
  vector.secret =
      hex("8da4e775a563c18f715f802a063c5a31b8a11f5c5ee1879ec3454e5f3c738d2d"
          "9d201395faa4b61a96c8b2fb61057244b36c6ddd287f634795e7d80d5fe26bfc");
  vector.answer();
  Bytes text = vector.plaintext;
  pxc_message message = vector.message(key, hostMemory(text), hostMemory(text), vector.tag);
  CHECK(pxc_encrypt(engine(), &message, 1, nullptr) == PXC_OK);
  CHECK(text == vector.ciphertext);
}

TEST_CASE("equal halves, a last sector that is too short and impossible sectors are refused") {
  CHECK(statusOf([] { importKey(engine(), "aes-128-xts", Bytes(32, 7)); }) == PXC_ERROR_WEAK_KEY);
  CHECK(statusOf([] { importKey(engine(), "aes-256-xts", randomBytes(32, 1)); }) == PXC_ERROR_KEY_SIZE);
  Bytes text(600, 1);
  const auto statusFor = [&](const char* cipher, size_t size, uint64_t sectorSize) {
    Vector vector = Vector::make(cipherNamed(cipher), 16, 1);
    const KeyHandle key = vector.key();
    const pxc_call_options options{sizeof options, nullptr, 0, sectorSize};
    pxc_message message =
        vector.message(key, pxc_host_memory(text.data(), size), hostMemory(text), vector.tag);
    return pxc_encrypt(engine(), &message, 1, &options);
  };
  CHECK(statusFor("aes-128-xts", 15, 0) == PXC_ERROR_LENGTH);
  CHECK(statusFor("aes-128-xts", 527, 512) == PXC_ERROR_LENGTH);
  CHECK(statusFor("aes-128-xts", 30, 15) == PXC_ERROR_ARGUMENT);
  CHECK(statusFor("aes-128-xts", 32, kMiB + 1) == PXC_ERROR_ARGUMENT);
  CHECK(statusFor("aes-128-ctr", 32, 512) == PXC_ERROR_ARGUMENT);
  CHECK(text == Bytes(600, 1));
}

TEST_SUITE_END();

}  // namespace pxc::test
