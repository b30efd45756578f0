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

// NIST SP 800-38A, F.1, F.2.1 and F.5.1; test case 2 of McGrew and Viega's GCM specification; RFC 8439,
// A.1.
constexpr const char* kNistKey = "2b7e151628aed2a6abf7158809cf4f3c";
constexpr const char* kNistText = "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51";
constexpr const char* kZeroBlock = "00000000000000000000000000000000";
constexpr const char* kZeros = "0000000000000000000000000000000000000000000000000000000000000000";
constexpr std::array kKnownAnswers = {
    KnownAnswer{"aes-128-ecb", kNistKey, "", kNistText,
                "3ad77bb40d7a3660a89ecaf32466ef97f5d3d58503b9699de785895a96fdbaaf", ""},
    KnownAnswer{"aes-192-ecb", "8e73b0f7da0e6452c810f32b809079e562f8ead2522c6b7b", "", kNistText,
                "bd334f1d6e45f25ff712a214571fa5cc974104846d0ad3ad7734ecb3ecee4eef", ""},
    KnownAnswer{"aes-256-ecb", "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4", "",
                kNistText, "f3eed1bdb5d2a03c064b5a7e3db181f8591ccb10d410ed26dc5ba74a31362870", ""},
    KnownAnswer{"aes-128-cbc", kNistKey, "000102030405060708090a0b0c0d0e0f", kNistText,
                "7649abac8119b246cee98e9b12e9197d5086cb9b507219ee95db113a917678b2", ""},
    KnownAnswer{"aes-128-ctr", kNistKey, "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff", kNistText,
                "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff", ""},
    KnownAnswer{"chacha20", kZeros, kZeroBlock, kZeros,
                "76b8e0ada0f13d90405d6ae55386bd28bdd219b8a08ded1aa836efcc8b770dc7", ""},
    KnownAnswer{"aes-128-gcm", kZeroBlock, "000000000000000000000000", kZeroBlock,
                "0388dace60b6a392f328c2b971b2fe78", "ab6e47d42cec13bdf53a67b21257bddf"}};

bool gives(Backend& backend, const Work& work, const Key& key, const KnownAnswer& answer) {
  const bool encrypting = work.direction == Direction::Encrypt;
  const Bytes iv = fromHex(answer.iv).value();
  const Bytes tag = fromHex(answer.tag).value();
  Bytes text = fromHex(encrypting ? answer.plaintext : answer.ciphertext).value();
  const Memory memory = Memory::host(text.data());
  Piece piece{
      .key = &key, .iv = iv, .input = memory, .output = memory, .size = text.size(), .tagSize = tag.size()};
  if (!encrypting) std::copy(tag.begin(), tag.end(), piece.tag.begin());
  runPiece(backend, work, piece);
  if (!encrypting) return text == fromHex(answer.plaintext) && (piece.authentic || !work.givesVerdict());
  return text == fromHex(answer.ciphertext) && std::equal(tag.begin(), tag.end(), piece.tag.begin());
}

// RFC 5869's test case 3. A key cannot be read back, so it is judged by its keystream.
bool derivesRightly(Backend& backend) {
  const Cipher& cipher = cipherNamed("aes-128-ctr");
  const auto parent = backend.importKey({nullptr, 22}, Bytes(22, 0x0b));
  const auto key = backend.deriveKey({&cipher, cipher.keySize}, *parent, {}, {});
  return gives(backend, {cipher, Direction::Encrypt}, *key,
               {.iv = kZeroBlock,
                .plaintext = kZeroBlock,
                .ciphertext = "b57d4e88aaa5d6a21178cff2da04a0f2",
                .tag = ""});
}

}  // namespace

void selfTest(Backend& backend) {
  for (const KnownAnswer& answer : kKnownAnswers) {
    const Cipher& cipher = cipherNamed(answer.cipher);
    if (!backend.supports(cipher, Direction::Decrypt)) continue;
    const auto key = backend.importKey({&cipher, cipher.keySize}, fromHex(answer.key).value());
    for (const Direction direction : {Direction::Encrypt, Direction::Decrypt}) {
      if (backend.supports(cipher, direction) && !gives(backend, {cipher, direction}, *key, answer))
        fail(PXC_ERROR_DEVICE, "it gave a wrong answer in the {} self-test", cipher.name);
    }
  }
  if (!derivesRightly(backend)) fail(PXC_ERROR_DEVICE, "it gave a wrong answer in the HKDF self-test");
}

}  // namespace pxc
