// The scatter-gather variants of cuda.
#include <set>

#include "cuda/variants.h"
#include "tests/support/vector.h"

namespace pxc::test {
namespace {

void checkPadded(const Vector& vector, size_t size) {
  const Bytes plaintext = randomBytes(size, size);
  const KeyHandle key = vector.key();
  Bytes text(size + 16);
  Bytes noTag;
  pxc_message message = vector.message(key, hostMemory(plaintext), hostMemory(text), noTag);
  REQUIRE(pxc_encrypt(engine(), &message, 1, nullptr) == PXC_OK);
  text.resize(message.written);
  CHECK(text == reference::encryptPadded(vector.cipher, vector.secret, {}, plaintext));
  message.input = hostMemory(text);
  REQUIRE(pxc_decrypt(engine(), &message, 1, nullptr) == PXC_OK);
  text.resize(message.written);
  CHECK(text == plaintext);
}

void checkCipher(const Cipher& cipher) {
  checkOnDevice(Vector::make(cipher, 70001, 1));
  checkOnDevice(Vector::make(cipher, 5003, 2), 3, 9);
  checkAsBatch(
      std::array{Vector::make(cipher, 1, 3), Vector::make(cipher, 0, 4), Vector::make(cipher, 999, 5)});
  const Vector vector = Vector::make(cipher, 9000, 6);
  CHECK(throughStream(vector.begin(PXC_ENCRYPT), vector.plaintext) == vector.ciphertext);
  if (cipher.mode != Mode::Ecb) return;
  for (const size_t size : {0, 15, 4096, 4101}) checkPadded(vector, size);
}

}  // namespace

TEST_CASE("every scatter-gather variant gives the standards' and OpenSSL's bytes" *
          doctest::test_suite("cuda/scatter")) {
  const std::vector<Vector> known = readVectors(dataFile("vectors/ciphers.rsp"), "");
  for (const cuda::AesVariant& variant : std::span(cuda::allVariants()).subspan(1)) {
    INFO(variant.name);
    const VariantScope scope(variant.name.c_str());
    const auto info = query(pxc_engine_get_info, engine());
    CHECK(info.variant == variant.name);
    if (!variant.caveats().empty()) CHECK(info.warning != nullptr);
    for (const Vector& vector : known) {
      if (canRun(vector.cipher)) checkOnHost(vector);
    }
    for (const Cipher& cipher : runnableCiphers()) checkCipher(cipher);
    CHECK(statusOf([] { importKey(engine(), "aes-128-gcm", Bytes(16)); }) == PXC_ERROR_UNSUPPORTED);
  }
}

TEST_CASE("only the variants that hide every lookup come with no warning" *
          doctest::test_suite("cuda/scatter:names")) {
  std::set<std::string> names;
  std::set<std::string> unwarned;
  for (const cuda::AesVariant& variant : cuda::allVariants()) {
    names.insert(variant.name);
    if (variant.caveats().empty()) unwarned.insert(variant.name);
    if (variant.name.starts_with("unsafe") || variant.name.starts_with("sg-8"))
      CHECK(variant.caveats().at(0).find("is unsafe") != std::string::npos);
  }
  CHECK(names.size() == 1 + 2 * (2 + 4 * 7));
  CHECK(unwarned == std::set<std::string>{"lane-tables", "sg-1-s-all", "sg-1-t-all", "sg-2-s-all",
                                          "sg-2-t-all", "sg-4-s-all", "sg-4-t-all"});
}

}  // namespace pxc::test
