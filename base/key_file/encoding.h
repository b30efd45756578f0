// How a key is written down: as raw bytes, or as hex or base64 in UTF-8 or UTF-16. The digits are converted
// by libsodium, in constant time, and are only ever in locked memory.
#pragma once

#include <optional>

#include "base/secret.h"

namespace pxc {

constexpr bool isKeySize(size_t size) { return size == 16 || size == 24 || size == 32 || size == 64; }
constexpr bool isLineEnd(uint8_t character) { return character == '\n' || character == '\r'; }
constexpr bool isBlank(uint8_t character) {
  return character == ' ' || character == '\t' || isLineEnd(character);
}

// Errs toward text: about one in 10,000 random strings of 16 bytes passes for it.
bool mayBeText(ByteView contents);

// Gives one byte for each character of UTF-8 or UTF-16. Only ASCII matters, outside comments.
MutableBytes narrowText(ByteView contents, MutableBytes to);

// Whether this is base64 and not mistyped hex: it is padded, or has both cases and too few hex digits.
bool looksLikeBase64(ByteView text);

// What a decoder gives lasts until its next call.
class KeyDecoder {
 public:
  // For text of up to that many characters.
  explicit KeyDecoder(size_t maxSize);

  // Passes over blanks and a leading 0x.
  std::optional<ByteView> hex(ByteView text, bool allowDashes = false);
  // Takes either alphabet, with or without padding, and passes over line ends. If it is `canonical`, the
  // bits that are left over must be zero, and any padding must have the right length.
  std::optional<ByteView> base64(ByteView text, bool canonical = true);

 private:
  Secret digits_;
  Secret bytes_;
};

// Writes two lower-case digits for each byte, and then a zero byte.
void encodeHex(ByteView bytes, MutableBytes to);

}  // namespace pxc
