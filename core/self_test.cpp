#include "core/self_test.h"

#include <algorithm>
#include <numeric>

#include "core/cpu_backend.h"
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
constexpr const char* kNistKey = "2b7e151628aed2a6abf7158809cf4f3c";
constexpr const char* kNistText = "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51";
constexpr const char* kZeroBlock = "00000000000000000000000000000000";
constexpr std::array kKnownAnswers = {
    KnownAnswer{"aes-128-ctr", kNistKey, "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff", kNistText,
                "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff", ""},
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

// Several blocks, and a part of one where the cipher allows it.
constexpr size_t kTrialSize = 149;

struct Trial {
  Bytes text;
  Piece piece;

  bool operator==(const Trial& other) const {
    return text == other.text && piece.tag == other.piece.tag && piece.authentic == other.piece.authentic;
  }
};

Bytes countingBytes(size_t size) {
  Bytes bytes(size);
  std::iota(bytes.begin(), bytes.end(), uint8_t{1});
  return bytes;
}

Trial outcomeOf(Backend& backend, const Work& work, Trial trial) {
  const Cipher& cipher = work.cipher;
  const auto key = backend.importKey({&cipher, cipher.keySize}, countingBytes(cipher.keySize));
  const Bytes iv = countingBytes(cipher.usualIvSize());
  const Memory memory = Memory::host(trial.text.data());
  trial.piece = {.key = key.get(),
                 .iv = iv,
                 .input = memory,
                 .output = memory,
                 .size = trial.text.size(),
                 .tag = trial.piece.tag,
                 .tagSize = cipher.authenticated ? kMaxTagSize : 0};
  runPiece(backend, work, trial.piece);
  return trial;
}

}  // namespace

void selfTest(Backend& backend, const Cipher& cipher) {
  const std::unique_ptr<Backend> openSsl = cpu::createBackend();
  Trial trial{countingBytes(cipher.takesWholeBlocks() ? roundUp(kTrialSize, kAesBlockSize) : kTrialSize)};
  for (const Direction direction : {Direction::Encrypt, Direction::Decrypt}) {
    const Trial expected = outcomeOf(*openSsl, {cipher, direction}, trial);
    if (backend.supports(cipher, direction) && outcomeOf(backend, {cipher, direction}, trial) != expected)
      fail(PXC_ERROR_DEVICE, "it gave a wrong answer in the {} self-test", cipher.name);
    trial = expected;
  }
}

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
