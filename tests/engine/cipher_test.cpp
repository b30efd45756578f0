// Whole messages and batches, against the standards and OpenSSL.
#include <thread>

#include "api/handles.h"
#include "tests/engine/vector.h"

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

Vector ctrFrom(const char* iv, size_t size) {
  Vector vector = Vector::make(cipherNamed("aes-128-ctr"), size, 6);
  vector.iv = hex(iv);
  vector.answer();
  return vector;
}

}  // namespace

TEST_SUITE_BEGIN("ciphers");

TEST_CASE("the standards' known answers") {
  const std::vector<Vector> vectors = readVectors(dataFile("vectors/aes.rsp"), "");
  REQUIRE(vectors.size() == 9);
  for (const Vector& vector : vectors) {
    checkOnHost(vector);
    checkOnDevice(vector);
  }
}

TEST_CASE("every cipher equals OpenSSL around each size at which the work is divided differently") {
  for (const Cipher& cipher : allCiphers()) {
    for (const size_t size :
         {0, 1, 15, 16, 17, 511, 512, 513, 4095, 4096, 4097, 8209, 65537, 1048576 + 4099}) {
      const Vector vector = Vector::make(cipher, size, size);
      checkOnHost(vector);
      checkOnDevice(vector);
    }
  }
}

TEST_CASE("any alignment works, and leaves the neighbouring bytes alone") {
  for (const char* cipher : {"aes-128-ctr", "aes-256-gcm"}) {
    for (size_t offset = 0; offset < 20; ++offset) {
      for (const size_t size : {1, 2, 18, 9001})
        checkOnDevice(Vector::make(cipherNamed(cipher), size, offset), offset, offset * 7 % 19);
    }
  }
}

TEST_CASE("CTR carries through all 128 bits of its counter, and GCM through 32") {
  for (const Vector& vector :
       {ctrFrom("000000000000000000000000fffffffd", 5000), ctrFrom("0000000000000007fffffffffffffffe", 5000),
        ctrFrom("ffffffffffffffffffffffffffffffff", 5000),
        ctrFrom("00112233445566778899aabb00fffe17", 3 * kMiB), wrappingGcm(kWrapsAtOnce, 5000)}) {
    checkOnHost(vector);
    checkOnDevice(vector);
  }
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
    for (const bool atEnd : {false, true}) {
      Vector vector = Vector::make(cipherNamed("aes-128-gcm"), 10007, 3);
      (atEnd ? (vector.*part).back() : (vector.*part).front()) ^= 0x10;
      vector.forged = true;
      checkOnHost(vector);
      checkOnDevice(vector, 16, 3);
    }
  }
}

TEST_CASE("a batch has a key, IV and length for each message, and a verdict for each") {
  for (const Cipher& cipher : allCiphers()) {
    std::vector<Vector> vectors;
    for (size_t i = 0; i < 70; ++i)
      vectors.push_back(Vector::make(cipher, i % 9 == 0 ? 0 : i * i * 37 % 20011, i));
    checkAsBatch(vectors);
    if (!cipher.authenticated) continue;
    for (const size_t i : {0, 31, 69}) {
      vectors[i].tag[5] ^= 1;
      vectors[i].forged = true;
    }
    checkAsBatch(vectors);
  }
}

TEST_CASE("a batch may have more messages than one launch takes, and a buffer for each") {
  const Vector vector = Vector::make(cipherNamed("aes-128-gcm"), 5, 0);
  const KeyHandle key = vector.key();
  std::vector<OnDevice> buffers;
  std::vector<Bytes> texts(66000, vector.plaintext);
  std::vector<Bytes> tags(texts.size(), Bytes(16));
  std::vector<pxc_message> messages;
  for (size_t i = 0; i < texts.size(); ++i) {
    const pxc_memory memory = i < 100 ? buffers.emplace_back(vector.plaintext).all() : hostMemory(texts[i]);
    messages.push_back(vector.message(key, memory, hostMemory(texts[i]), tags[i]));
  }
  REQUIRE(pxc_encrypt(engine(), messages.data(), messages.size(), nullptr) == PXC_OK);
  CHECK(std::count(texts.begin(), texts.end(), vector.ciphertext) == texts.size());
  CHECK(std::count(tags.begin(), tags.end(), vector.tag) == tags.size());
}

TEST_CASE("host data longer than the staging") {
  checkOnHost(Vector::make(cipherNamed("aes-128-ctr"), Staging::kSize + 12345, 1));
  Vector vector = wrappingGcm(kWrapsAfter16Mib, Staging::kSize + 12345);
  checkOnHost(vector);
  vector.ciphertext.back() ^= 1;
  vector.forged = true;
  checkOnHost(vector);
}

TEST_CASE("long messages, which have kernels of their own on a GPU") {
  const size_t size = (onDiscreteGpu() ? 200 : 2) * kMiB + 40017;
  for (const Cipher& cipher : allCiphers()) checkOnDevice(Vector::make(cipher, size, 9), 16, 48);
  checkOnDevice(wrappingGcm(kWrapsAfter16Mib, size));
  checkOnDevice(ctrFrom("00112233ffffffffffffffffffa00077", size));
}

TEST_CASE("a message beyond what the device binds at once") {
  const uint64_t largest = engine()->engine->backend->largestPiece();
  // With no limit of its own, a GPU still has to get past 32-bit sizes.
  const uint64_t size = std::min(largest, onDiscreteGpu() ? 4 * kGiB : 128 * kMiB) + 3 * kMiB + 5;
  const BufferHandle buffer = createBuffer(engine(), size);
  const pxc_memory all = pxc_buffer_memory(buffer.get(), 0, size);
  for (const char* cipher : {"aes-128-ctr", "aes-128-gcm"}) {
    const Vector vector = Vector::make(cipherNamed(cipher), 0, 2);
    const KeyHandle key = vector.key();
    Bytes tag = vector.tag;
    pxc_message message = vector.message(key, all, all, tag);
    REQUIRE(pxc_encrypt(engine(), &message, 1, nullptr) == PXC_OK);

    reference::Encryptor expected(cipher, vector.secret, vector.iv, vector.aad);
    for (uint64_t at = 0; at < size; at += 16 * kMiB) {
      Bytes wanted(std::min(16 * kMiB, size - at));
      Bytes found(wanted.size());
      const pxc_memory part = pxc_buffer_memory(buffer.get(), at, found.size());
      checkStatus(pxc_copy(engine(), hostMemory(found), part));
      checkStatus(pxc_copy(engine(), part, hostMemory(wanted)));
      expected.update(wanted);
      REQUIRE(found == wanted);
    }
    CHECK(tag == expected.finish());
  }
}

TEST_CASE("threads may share an engine") {
  engine();
  std::vector<std::jthread> threads;
  for (uint64_t seed = 0; seed < 4; ++seed) {
    threads.emplace_back([seed] {
      for (uint64_t i = 0; i < 5; ++i)
        checkOnDevice(Vector::make(cipherNamed("aes-128-gcm"), 3000 + i, 10 * seed + i));
    });
  }
}

TEST_SUITE_END();

TEST_CASE("NIST's GCM decryption vectors" * doctest::test_suite("nist")) {
  const std::vector<Vector> vectors = readVectors(publicVectors("nist/gcmDecrypt128.rsp"), "gcm");
  REQUIRE(vectors.size() > 1000);
  for (size_t at = 0; at < vectors.size(); at += 1000) {
    checkAsBatch(std::span(vectors).subspan(at, std::min<size_t>(1000, vectors.size() - at)));
  }
}

}  // namespace pxc::test
