#include "engine/cipher.h"

#include <openssl/crypto.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <limits>

#include "base/error.h"

namespace pxc {
namespace {

constexpr Cipher untagged(const char* name, Mode mode, size_t keySize) {
  const size_t ivSize = mode == Mode::Ecb ? 0 : 16;
  return {name, mode, keySize, ivSize, ivSize, false, std::numeric_limits<int64_t>::max()};
}

constexpr Cipher gcm(const char* name, size_t keySize) {
  return {name, Mode::Gcm, keySize, 1, kMaxIvSize, true, (uint64_t{1} << 36) - 32};
}

constexpr std::array kCiphers = {
    untagged("aes-128-ctr", Mode::Ctr, 16),
    untagged("aes-192-ctr", Mode::Ctr, 24),
    untagged("aes-256-ctr", Mode::Ctr, 32),
    gcm("aes-128-gcm", 16),
    gcm("aes-192-gcm", 24),
    gcm("aes-256-gcm", 32),
    untagged("aes-128-cbc", Mode::Cbc, 16),
    untagged("aes-192-cbc", Mode::Cbc, 24),
    untagged("aes-256-cbc", Mode::Cbc, 32),
    untagged("aes-128-ecb", Mode::Ecb, 16),
    untagged("aes-192-ecb", Mode::Ecb, 24),
    untagged("aes-256-ecb", Mode::Ecb, 32),
    untagged("aes-128-xts", Mode::Xts, 32),
    untagged("aes-256-xts", Mode::Xts, 64),
    untagged("chacha20", Mode::ChaCha20, 32),
    Cipher{"chacha20-poly1305", Mode::ChaCha20Poly1305, 32, 12, 12, true, (uint64_t{1} << 38) - 64}};

}  // namespace

Block advanced(Mode mode, Block counter, uint64_t steps) {
  const bool little = mode != Mode::Ctr;
  for (size_t i = 0; i < (mode == Mode::ChaCha20 ? 8 : counter.size()) && steps != 0; ++i) {
    uint8_t& byte = counter[little ? i : counter.size() - 1 - i];
    steps += byte;
    byte = static_cast<uint8_t>(steps);
    steps >>= 8;
  }
  return counter;
}

void Cipher::checkKeySize(size_t size) const {
  if (size == keySize) return;
  fail(PXC_ERROR_KEY_SIZE, "{} takes a {}-bit key, and this one has {} bits", name, 8 * keySize, 8 * size);
}

void Cipher::checkKey(ByteView secret) const {
  checkKeySize(secret.size());
  if (mode == Mode::Xts && CRYPTO_memcmp(secret.data(), &secret[keySize / 2], keySize / 2) == 0)
    fail(PXC_ERROR_WEAK_KEY, "the two halves of an XTS key must differ");
}

void Cipher::checkIvSize(size_t size) const {
  if (size >= minIvSize && size <= maxIvSize) return;
  if (maxIvSize == 0) fail(PXC_ERROR_IV_SIZE, "{} takes no IV", name);
  if (minIvSize == maxIvSize)
    fail(PXC_ERROR_IV_SIZE, "{} takes an IV of {} bytes, not {}", name, minIvSize, size);
  fail(PXC_ERROR_IV_SIZE, "{} takes an IV of {} to {} bytes, not {}", name, minIvSize, maxIvSize, size);
}

void Cipher::checkAadSize(size_t size) const {
  if (!authenticated && size != 0) fail(PXC_ERROR_ARGUMENT, "{} cannot authenticate associated data", name);
  if (size > kMaxAadSize) fail(PXC_ERROR_LIMIT, "associated data is limited to {} MiB", kMaxAadSize / kMiB);
}

void Cipher::checkTagSize(size_t size) const {
  if (!authenticated) {
    if (size != 0) fail(PXC_ERROR_TAG_SIZE, "{} has no tag", name);
  } else if (isChaCha(mode)) {
    if (size != kMaxTagSize) fail(PXC_ERROR_TAG_SIZE, "{} takes a tag of 16 bytes, not {}", name, size);
  } else if (size != 4 && size != 8 && (size < 12 || size > kMaxTagSize)) {
    fail(PXC_ERROR_TAG_SIZE, "{} takes a tag of 4, 8 or 12 to 16 bytes, not {}", name, size);
  }
}

void Cipher::checkMessageSize(uint64_t done, uint64_t more) const {
  if (more <= maxMessageSize - done) return;
  fail(PXC_ERROR_COUNTER_EXHAUSTED, "{} takes at most {} bytes under one IV; split the data", name,
       maxMessageSize);
}

Framing Framing::of(const Cipher& cipher, bool noPadding, uint64_t sectorSize) {
  if (cipher.mode != Mode::Xts) {
    if (sectorSize != 0) fail(PXC_ERROR_ARGUMENT, "{} has no sectors", cipher.name);
    return cipher.takesWholeBlocks() ? Framing{!noPadding, kAesBlockSize} : Framing{};
  }
  if (sectorSize == 0) return {false, kDefaultSectorSize};
  if (sectorSize < kAesBlockSize || sectorSize > kMaxSectorSize)
    fail(PXC_ERROR_ARGUMENT, "a sector has 16 to {} bytes, not {}", kMaxSectorSize, sectorSize);
  return {false, static_cast<uint32_t>(sectorSize)};
}

void Framing::checkLength(const Cipher& cipher, Direction direction, uint64_t size) const {
  const uint64_t rest = size % unit;
  if (cipher.mode == Mode::Xts) {
    if (rest > 0 && rest < kAesBlockSize)
      fail(PXC_ERROR_LENGTH, "the last sector has {} bytes, and XTS needs 16 or more", rest);
    return;
  }
  if (padded && direction == Direction::Encrypt) return;
  if (padded && size == 0) fail(PXC_ERROR_LENGTH, "the ciphertext is empty, but padding takes a block");
  if (rest == 0) return;
  fail(PXC_ERROR_LENGTH, "{} bytes are not whole blocks of 16, which {} needs {}", size, cipher.name,
       direction == Direction::Encrypt ? "without padding" : "to decrypt; is the ciphertext cut off?");
}

std::span<const Cipher> allCiphers() { return kCiphers; }

const Cipher& cipherNamed(std::string_view name) {
  const auto sameLetter = [](unsigned char given, char known) { return std::tolower(given) == known; };
  std::string names;
  for (const Cipher& cipher : kCiphers) {
    const std::string_view known = cipher.name;
    if (std::equal(name.begin(), name.end(), known.begin(), known.end(), sameLetter)) return cipher;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", known);
  }
  fail(PXC_ERROR_ARGUMENT, "there is no such cipher; choose from {}", names);
}

}  // namespace pxc
