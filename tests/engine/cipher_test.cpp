// Whole messages and batches, against the standards and OpenSSL.
#include <thread>

#include "api/handles.h"
#include "tests/support/vector.h"

namespace pxc::test {
namespace {

Vector countingFrom(const char* cipher, const char* iv, size_t size) {
  Vector vector = Vector::make(cipherNamed(cipher), size, 6);
  vector.iv = hex(iv);
  vector.answer();
  return vector;
}

// Prefers GCM, if the backend has it, since it has the most to go wrong.
const Cipher& richestCipher() { return cipherNamed(canRun("aes-128-gcm") ? "aes-128-gcm" : "aes-128-ctr"); }

// One key size of each mode.
std::vector<Cipher> oneOfEachMode() {
  std::vector<Cipher> ciphers = runnableCiphers();
  ciphers.erase(std::unique(ciphers.begin(), ciphers.end(),
                            [](const Cipher& a, const Cipher& b) { return a.mode == b.mode; }),
                ciphers.end());
  return ciphers;
}

// NVIDIA's driver takes up to a second for each message of gl/fixed.
size_t affordable(size_t messages) { return isSlow() && onDiscreteGpu() ? 5 : messages; }

}  // namespace

TEST_SUITE_BEGIN("engine/cipher");

TEST_CASE("the standards' known answers") {
  const std::vector<Vector> vectors = readVectors(dataFile("vectors/ciphers.rsp"), "");
  REQUIRE(vectors.size() == 22);
  for (const Vector& vector : vectors) {
    if (!canRun(vector.cipher)) continue;
    checkOnHost(vector);
    checkOnDevice(vector);
  }
}

TEST_CASE("a cipher or a direction that the backend lacks is refused") {
  for (const Cipher& cipher : allCiphers()) {
    INFO(std::string(cipher.name));
    const Vector vector = Vector::make(cipher, 16, 1);
    const auto verdict = [&](Direction direction) {
      return canRun(cipher.name, direction) ? PXC_OK : PXC_ERROR_UNSUPPORTED;
    };
    CHECK(statusOf([&] { vector.begin(PXC_DECRYPT); }) == verdict(Direction::Decrypt));
    CHECK(statusOf([&] { vector.begin(PXC_ENCRYPT); }) == verdict(Direction::Encrypt));
    if (!canRun(cipher.name) || canRun(cipher.name, Direction::Encrypt)) continue;
    Bytes text(32, 1);
    Bytes tag;
    const KeyHandle key = vector.key();
    pxc_message message = vector.message(key, pxc_host_memory(text.data(), 5), hostMemory(text), tag);
    CHECK(pxc_encrypt(engine(), &message, 1, nullptr) == PXC_ERROR_UNSUPPORTED);
    CHECK(text == Bytes(32, 1));
  }
}

TEST_CASE("every cipher equals OpenSSL around each size at which the work is divided differently") {
  std::vector<size_t> sizes = {0,    1,    15,   16,   17,    511,   512,   513,
                               4095, 4096, 4097, 8209, 16384, 16401, 65537, 1048576 + 4099};
  if (isSlow()) sizes = {0, 209};
  for (const Cipher& cipher : runnableCiphers()) {
    for (const size_t size : sizes) {
      const Vector vector = Vector::make(cipher, size, size);
      checkOnHost(vector);
      checkOnDevice(vector);
    }
  }
}

TEST_CASE("any alignment works, and leaves the neighbouring bytes alone") {
  for (const char* cipher :
       {"aes-128-ctr", "aes-256-gcm", "aes-192-cbc", "aes-128-xts", "chacha20", "chacha20-poly1305"}) {
    for (size_t offset = 0; canRun(cipher) && offset < 20; offset += isSlow() ? 17 : 1) {
      for (const size_t size : {1, 2, 18, 9001})
        checkOnDevice(Vector::make(cipherNamed(cipher), size, offset), offset, offset * 7 % 19);
    }
  }
}

TEST_CASE("CTR carries through all 128 bits of its counter, and ChaCha20 through 64") {
  const size_t far = isSlow() ? 9000 : 3 * kMiB;
  for (const Vector& vector : {countingFrom("aes-128-ctr", "000000000000000000000000fffffffd", 5000),
                               countingFrom("aes-128-ctr", "0000000000000007fffffffffffffffe", 5000),
                               countingFrom("aes-128-ctr", "ffffffffffffffffffffffffffffffff", 5000),
                               countingFrom("aes-128-ctr", "00112233445566778899aabb00fffe17", far),
                               countingFrom("chacha20", "fdffffff000000000102030405060708", 5000),
                               countingFrom("chacha20", "feffffffffffffff0102030405060708", 5000)}) {
    if (!canRun(vector.cipher)) continue;
    checkOnHost(vector);
    checkOnDevice(vector);
  }
}

TEST_CASE("a batch has a key, IV and length for each message, and a verdict for each") {
  for (const Cipher& cipher : isSlow() ? oneOfEachMode() : runnableCiphers()) {
    std::vector<Vector> vectors;
    for (size_t i = 0; i < affordable(70); ++i)
      vectors.push_back(Vector::make(cipher, i % 9 == 0 ? 0 : i * i * 37 % (isSlow() ? 701 : 20011), i));
    checkAsBatch(vectors);
    if (!cipher.authenticated) continue;
    for (const size_t i : {size_t{0}, 31 % vectors.size(), vectors.size() - 1}) {
      vectors[i].tag[5] ^= 1;
      vectors[i].forged = true;
    }
    checkAsBatch(vectors);
  }
}

TEST_CASE("a batch may have more messages than one launch takes, and a buffer for each") {
  const Vector vector = Vector::make(richestCipher(), 5, 0);
  const KeyHandle key = vector.key();
  std::vector<OnDevice> buffers;
  std::vector<Bytes> texts(affordable(4200), vector.plaintext);
  std::vector<Bytes> tags(texts.size(), Bytes(vector.tag.size()));
  std::vector<pxc_message> messages;
  for (size_t i = 0; i < texts.size(); ++i) {
    const pxc_memory memory = i < 100 ? buffers.emplace_back(vector.plaintext).all() : hostMemory(texts[i]);
    messages.push_back(vector.message(key, memory, hostMemory(texts[i]), tags[i]));
  }
  REQUIRE(pxc_encrypt(engine(), messages.data(), messages.size(), nullptr) == PXC_OK);
  CHECK(std::count(texts.begin(), texts.end(), vector.ciphertext) == texts.size());
  CHECK(std::count(tags.begin(), tags.end(), vector.tag) == tags.size());
}

TEST_CASE("host data longer than the staging, or than the device takes at once") {
  const uint64_t size = std::min(Staging::kSize, engine()->engine->backend->maxPieceSize()) + 12345;
  for (const Cipher& cipher : oneOfEachMode()) checkOnHost(Vector::make(cipher, size, 1));
}

TEST_CASE("long messages, which have kernels of their own on a GPU") {
  const size_t size = isSlow() ? 4017 : (onDiscreteGpu() ? 200 : 2) * kMiB + 40017;
  // One thread encrypts CBC.
  for (const Cipher& cipher : runnableCiphers())
    checkOnDevice(Vector::make(cipher, cipher.mode == Mode::Cbc ? std::min(size, 3 * kMiB) : size, 9), 16,
                  48);
  checkOnDevice(countingFrom("aes-128-ctr", "00112233ffffffffffffffffffa00077", size));
}

TEST_CASE("a message beyond what the device binds at once, in place") {
  const uint64_t maxSize = engine()->engine->backend->maxPieceSize();
  // With no limit of its own, a GPU still has to get past 32-bit sizes.
  const uint64_t ragged =
      std::min(maxSize, onDiscreteGpu() ? 4 * kGiB : 128 * kMiB) + std::min(3 * kMiB, maxSize / 8) + 21;
  const BufferHandle buffer = createBuffer(engine(), roundUp(ragged, 16));
  for (const Cipher& cipher : oneOfEachMode()) {
    // llvmpipe takes seconds for each mode, and the tests of host data have crossed the same boundaries.
    if (maxSize > 64 * kMiB && !onDiscreteGpu() && cipher.mode != Mode::Ctr && cipher.mode != Mode::Gcm)
      continue;
    INFO(std::string(cipher.name));
    const uint64_t size = cipher.takesWholeBlocks() ? roundUp(ragged, 16) : ragged;
    const pxc_memory all = pxc_buffer_memory(buffer.get(), 0, size);
    const Vector vector = Vector::make(cipher, 0, 2);
    const KeyHandle key = vector.key();
    const bool encrypting = cipher.mode != Mode::Cbc;
    Bytes tag = vector.tag;
    pxc_message message = vector.message(key, all, all, tag);
    REQUIRE((encrypting ? pxc_encrypt : pxc_decrypt)(engine(), &message, 1, &kUnpadded) == PXC_OK);

    // The input was zeros, and is zeroed again for the next cipher.
    reference::Encryptor expected(cipher.name, vector.secret, vector.iv, vector.aad);
    for (uint64_t at = 0; at < size; at += 16 * kMiB) {
      Bytes wanted(std::min(16 * kMiB, size - at));
      Bytes found(wanted.size());
      const pxc_memory part = pxc_buffer_memory(buffer.get(), at, found.size());
      checkStatus(pxc_copy(engine(), hostMemory(found), part));
      checkStatus(pxc_copy(engine(), part, hostMemory(wanted)));
      expected.update(encrypting ? wanted : found);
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
      for (uint64_t i = 0; i < (isSlow() ? 1 : 5); ++i)
        checkOnDevice(Vector::make(richestCipher(), 3000 + i, 10 * seed + i));
    });
  }
}

TEST_SUITE_END();

TEST_CASE("NIST's CBC vectors, and each of one block as ECB too" *
          doctest::test_suite("engine/cipher:nist")) {
  for (const int bits : {128, 192, 256}) {
    std::vector<Vector> chained;
    for (const char* kind : {"GFSbox", "KeySbox", "MMT", "VarKey", "VarTxt"})
      std::ranges::move(readVectors(publicVectors(fmt::format("nist/CBC{}{}.rsp", kind, bits)), "cbc"),
                        std::back_inserter(chained));
    checkAsBatch(std::span(chained).last(affordable(chained.size())));

    std::vector<Vector> lone;
    for (const Vector& vector : chained) {
      if (vector.iv == Bytes(16) && vector.plaintext.size() == 16)
        lone.push_back(
            {fmt::format("aes-{}-ecb", bits), vector.secret, {}, {}, vector.plaintext, vector.ciphertext});
    }
    REQUIRE(lone.size() > 500);
    checkAsBatch(std::span(lone).last(affordable(lone.size())));
  }
}

}  // namespace pxc::test
