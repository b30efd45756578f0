#include "engine/self_test.h"

#include <algorithm>
#include <numeric>

#include "engine/runner.h"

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

bool passes(Backend& backend, const Work& work, const Key& key, const KnownAnswer& answer) {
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
bool passesHkdfTest(Backend& backend) {
  const Cipher& cipher = cipherNamed("aes-128-ctr");
  const auto parent = backend.importKey({nullptr, 22}, Bytes(22, 0x0b));
  const auto key = backend.deriveKey({&cipher, cipher.keySize}, *parent, {}, {});
  return passes(backend, {cipher, Direction::Encrypt}, *key,
                {.iv = kZeroBlock,
                 .plaintext = kZeroBlock,
                 .ciphertext = "b57d4e88aaa5d6a21178cff2da04a0f2",
                 .tag = ""});
}

struct Checksums {
  std::string_view cipher;
  uint64_t encrypted;
  uint64_t decrypted;  // unused for an AEAD, whose own ciphertext is decrypted instead
};

// Checksums of OpenSSL's output and tag, where the key, the IV and the text are each 1, 2, 3 and so on. They
// are stored, since a host's OpenSSL may lack a cipher. The cpu backend's self-test confirms them.
constexpr std::array kChecksums = {Checksums{"aes-128-ctr", 0xaf613ed01442c8fa, 0xaf613ed01442c8fa},
                                   Checksums{"aes-192-ctr", 0x82bf65605f010835, 0x82bf65605f010835},
                                   Checksums{"aes-256-ctr", 0x8d0f6cfa75893fbc, 0x8d0f6cfa75893fbc},
                                   Checksums{"aes-128-gcm", 0x7c3563f6729f41ff, 0},
                                   Checksums{"aes-192-gcm", 0x6ba6a216eb4e3a9a, 0},
                                   Checksums{"aes-256-gcm", 0xeac607c0c12448f2, 0},
                                   Checksums{"aes-128-cbc", 0xaeadc99e98e69f86, 0x9be358762322d800},
                                   Checksums{"aes-192-cbc", 0xa083ba9d4722df3c, 0xd7e95275e906fd00},
                                   Checksums{"aes-256-cbc", 0x576fb50235852f51, 0xcc080eb1ab832702},
                                   Checksums{"aes-128-ecb", 0x04b8154d5de62d98, 0x5066615a51c18a54},
                                   Checksums{"aes-192-ecb", 0x13ae0e23e372cb55, 0x5eaa3a903bdcf3bc},
                                   Checksums{"aes-256-ecb", 0xb5d8e6fd737a01fc, 0x4f3ab51bcbca22a6},
                                   Checksums{"aes-128-xts", 0xa5c96c71e87327c4, 0xf7fa83f6da237119},
                                   Checksums{"aes-256-xts", 0x7005107c32b69cb4, 0x7ca875006284c247},
                                   Checksums{"chacha20", 0x70598776175acbd9, 0x70598776175acbd9},
                                   Checksums{"chacha20-poly1305", 0xfe2f69593b1c7d72, 0}};

// The trial text is several blocks, and a partial one where the cipher allows it.
constexpr size_t kTrialSize = 149;

// FNV-1a.
uint64_t checksumOf(ByteView bytes) {
  uint64_t sum = 0xcbf29ce484222325;
  for (const uint8_t byte : bytes) sum = (sum ^ byte) * 0x100000001b3;
  return sum;
}

Bytes countingBytes(size_t size) {
  Bytes bytes(size);
  std::iota(bytes.begin(), bytes.end(), uint8_t{1});
  return bytes;
}

bool passes(Backend& backend, const Cipher& cipher, const Checksums& expected) {
  const auto key = backend.importKey({&cipher, cipher.keySize}, countingBytes(cipher.keySize));
  const Bytes iv = countingBytes(cipher.defaultIvSize());
  const Bytes start =
      countingBytes(cipher.takesWholeBlocks() ? roundUp(kTrialSize, kAesBlockSize) : kTrialSize);
  Piece piece{
      .key = key.get(), .iv = iv, .size = start.size(), .tagSize = cipher.authenticated ? kMaxTagSize : 0};
  const auto transformed = [&](Direction direction, Bytes text) {
    piece.input = piece.output = Memory::host(text.data());
    runPiece(backend, {cipher, direction}, piece);
    return text;
  };
  if (backend.supports(cipher, Direction::Encrypt)) {
    const Bytes ciphertext = transformed(Direction::Encrypt, start);
    Bytes sealed = ciphertext;
    append(sealed, ByteView(piece.tag).first(piece.tagSize));
    if (checksumOf(sealed) != expected.encrypted) return false;
    if (cipher.authenticated) return transformed(Direction::Decrypt, ciphertext) == start;
  }
  return checksumOf(transformed(Direction::Decrypt, start)) == expected.decrypted;
}

}  // namespace

void selfTest(Backend& backend, const Cipher& cipher) {
  const auto* expected = std::ranges::find(kChecksums, cipher.name, &Checksums::cipher);
  if (expected == kChecksums.end() || !passes(backend, cipher, *expected))
    fail(PXC_ERROR_DEVICE, "the device gave a wrong answer in the {} self-test", cipher.name);
}

void selfTest(Backend& backend) {
  for (const KnownAnswer& answer : kKnownAnswers) {
    const Cipher& cipher = cipherNamed(answer.cipher);
    if (!backend.supports(cipher, Direction::Decrypt)) continue;
    const auto key = backend.importKey({&cipher, cipher.keySize}, fromHex(answer.key).value());
    for (const Direction direction : {Direction::Encrypt, Direction::Decrypt}) {
      if (backend.supports(cipher, direction) && !passes(backend, {cipher, direction}, *key, answer))
        fail(PXC_ERROR_DEVICE, "the device gave a wrong answer in the {} self-test", cipher.name);
    }
  }
  if (!passesHkdfTest(backend))
    fail(PXC_ERROR_DEVICE, "the device gave a wrong answer in the HKDF self-test");
}

}  // namespace pxc
