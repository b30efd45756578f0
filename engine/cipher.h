#pragma once

#include <array>
#include <span>
#include <string_view>

#include "base/bytes.h"

namespace pxc {

enum class Mode { Ctr, Gcm, Cbc, Ecb, Xts, ChaCha20, ChaCha20Poly1305 };
enum class Direction { Encrypt, Decrypt };

constexpr size_t kAesBlockSize = 16;
constexpr size_t kMaxKeySize = 64;
constexpr size_t kMaxIvSize = 128;
constexpr size_t kMaxTagSize = 16;
constexpr size_t kMaxAadSize = 4 * kMiB;
constexpr size_t kMaxInfoSize = 256;

constexpr uint32_t kDefaultSectorSize = 4096;
constexpr uint32_t kMaxSectorSize = kMiB;

constexpr uint32_t aesRounds(size_t keySize) { return static_cast<uint32_t>(keySize / 4 + 6); }

constexpr bool isCounterMode(Mode mode) { return mode == Mode::Ctr || mode == Mode::Gcm; }
constexpr bool isChaCha(Mode mode) { return mode == Mode::ChaCha20 || mode == Mode::ChaCha20Poly1305; }

using Block = std::array<uint8_t, kAesBlockSize>;

// CTR's counter is big-endian. XTS's is little-endian, and so is ChaCha20's, which is the first 8 bytes.
Block advanced(Mode mode, Block counter, uint64_t steps);
// The bytes of text for each step of CTR's or ChaCha20's counter.
constexpr uint64_t counterStepOf(Mode mode) { return mode == Mode::ChaCha20 ? 64 : kAesBlockSize; }

struct Cipher {
  const char* name;
  Mode mode;
  size_t keySize;
  size_t minIvSize;
  size_t maxIvSize;
  bool authenticated;
  uint64_t maxMessageSize;

  bool takesWholeBlocks() const { return mode == Mode::Cbc || mode == Mode::Ecb; }

  // Whether decryption uses the inverse cipher. The other modes XOR a keystream, and run AES only forward.
  bool invertsAes() const { return takesWholeBlocks() || mode == Mode::Xts; }
  // XTS has two AES keys.
  uint32_t rounds() const { return aesRounds(mode == Mode::Xts ? keySize / 2 : keySize); }
  size_t defaultIvSize() const { return authenticated ? 12 : minIvSize; }

  // Each check throws its own status, such as PXC_ERROR_KEY_SIZE or PXC_ERROR_IV_SIZE.
  void checkKeySize(size_t size) const;
  void checkKey(ByteView secret) const;
  void checkIvSize(size_t size) const;
  void checkAadSize(size_t size) const;
  void checkTagSize(size_t size) const;
  void checkMessageSize(uint64_t done, uint64_t more) const;
};

// How a message is divided, where that is the caller's choice.
struct Framing {
  // A sector size of 0 selects the default.
  static Framing of(const Cipher& cipher, bool noPadding, uint64_t sectorSize);

  bool padded = false;  // ECB and CBC
  uint32_t unit = 1;    // a message may be cut only at multiples of this: a byte, a block or a sector

  // Throws unless a message may have that size.
  void checkLength(const Cipher& cipher, Direction direction, uint64_t size) const;
  // The maximum output size of a message, or of its last piece.
  uint64_t maxOutputSize(Direction direction, uint64_t size) const {
    return padded && direction == Direction::Encrypt ? roundUp(size + 1, kAesBlockSize) : size;
  }
};

constexpr const char* nameOf(Direction direction) {
  return direction == Direction::Encrypt ? "encryption" : "decryption";
}

std::span<const Cipher> allCiphers();
// Ignores letter case, and throws for an unknown name.
const Cipher& cipherNamed(std::string_view name);

}  // namespace pxc
