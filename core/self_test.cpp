#include "core/self_test.h"

#include <algorithm>

#include "core/runner.h"

namespace pxc {
namespace {

struct KnownAnswer {
  const char* cipher;
  const char* key;
  const char* iv;
  const char* plaintext;
  const char* ciphertext;
  const char* tag;
};

// NIST SP 800-38A, F.5.1; and test case 2 of McGrew and Viega's GCM specification.
constexpr std::array kKnownAnswers = {
    KnownAnswer{"aes-128-ctr", "2b7e151628aed2a6abf7158809cf4f3c", "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff",
                "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51",
                "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff", ""},
    KnownAnswer{"aes-128-gcm", "00000000000000000000000000000000", "000000000000000000000000",
                "00000000000000000000000000000000", "0388dace60b6a392f328c2b971b2fe78",
                "ab6e47d42cec13bdf53a67b21257bddf"}};

bool gives(Backend& backend, const Cipher& cipher, const KnownAnswer& answer) {
  const auto key = backend.importKey({&cipher, cipher.keySize}, fromHex(answer.key).value());
  const Bytes iv = fromHex(answer.iv).value();
  const Bytes tag = fromHex(answer.tag).value();
  Bytes text = fromHex(answer.plaintext).value();
  const Memory memory = Memory::host(text.data());
  Piece piece{.key = key.get(),
              .iv = iv,
              .input = memory,
              .output = memory,
              .size = text.size(),
              .tagSize = tag.size()};
  runPiece(backend, {cipher, Direction::Encrypt}, piece);
  return text == fromHex(answer.ciphertext) && std::equal(tag.begin(), tag.end(), piece.tag.begin());
}

}  // namespace

void selfTest(Backend& backend) {
  for (const KnownAnswer& answer : kKnownAnswers) {
    const Cipher& cipher = cipherNamed(answer.cipher);
    if (backend.supports(cipher) && !gives(backend, cipher, answer)) {
      fail(PXC_ERROR_DEVICE, "it gave a wrong answer in the {} self-test", cipher.name);
    }
  }
}

}  // namespace pxc
