#pragma once

#include <span>
#include <string_view>

#include "core/bytes.h"

namespace pxc {

enum class Mode { Ctr, Gcm };
enum class Direction { Encrypt, Decrypt };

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

  // Each throws the error that is its own.
  void checkKeySize(size_t size) const;
  void checkIvSize(size_t size) const;
  void checkAadSize(size_t size) const;
  void checkTagSize(size_t size) const;
  void checkMessageSize(uint64_t done, uint64_t more) const;
};

std::span<const Cipher> allCiphers();
// Takes either letter case, and throws for an unknown name.
const Cipher& cipherNamed(std::string_view name);

}  // namespace pxc
