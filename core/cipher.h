#pragma once

#include <span>
#include <string_view>

#include "core/bytes.h"

namespace pxc {

enum class Mode { Ctr, Gcm, Cbc, Ecb, ChaCha20 };
enum class Direction { Encrypt, Decrypt };

constexpr size_t kAesBlockSize = 16;
constexpr size_t kMaxKeySize = 64;
constexpr size_t kMaxIvSize = 128;
constexpr size_t kMaxTagSize = 16;
constexpr size_t kMaxAadSize = 4 * kMiB;
constexpr size_t kMaxInfoSize = 256;

struct Cipher {
  const char* name;
  Mode mode;
  size_t keySize;
  size_t minIvSize;
  size_t maxIvSize;
  bool authenticated;
  uint64_t maxMessageSize;

  bool takesWholeBlocks() const { return mode == Mode::Cbc || mode == Mode::Ecb; }
  size_t usualIvSize() const { return authenticated ? 12 : minIvSize; }

  // Each throws the error that is its own.
  void checkKeySize(size_t size) const;
  void checkIvSize(size_t size) const;
  void checkAadSize(size_t size) const;
  void checkTagSize(size_t size) const;
  void checkMessageSize(uint64_t done, uint64_t more) const;
  void checkWholeBlocks(uint64_t size, Direction direction, bool padded) const;
};

constexpr uint32_t aesRounds(size_t keySize) { return static_cast<uint32_t>(keySize / 4 + 6); }
constexpr const char* nameOf(Direction direction) {
  return direction == Direction::Encrypt ? "encryption" : "decryption";
}

std::span<const Cipher> allCiphers();
// Takes either letter case, and throws for an unknown name.
const Cipher& cipherNamed(std::string_view name);

}  // namespace pxc
