// Key encodings: raw bytes, or hex or base64 in UTF-8 or UTF-16. The digits are converted by libsodium, in
// constant time, and are only ever in locked memory.
#pragma once

#include <optional>

#include "base/secret.h"

namespace pxc {

constexpr bool isKeySize(size_t size) { return size == 16 || size == 24 || size == 32 || size == 64; }
constexpr bool isLineEnd(uint8_t character) { return character == '\n' || character == '\r'; }
constexpr bool isBlank(uint8_t character) {
  return character == ' ' || character == '\t' || isLineEnd(character);
}

// These three look at a character at a time, so they suit secret text.
ByteView withoutBlanks(ByteView text);
bool startsWithText(ByteView text, std::string_view start);
template <typename Test>
size_t lengthBefore(ByteView text, Test test) {
  size_t length = 0;
  while (length < text.size() && !test(text[length])) ++length;
  return length;
}

// This test errs toward text: about one in 10,000 random strings of 16 bytes passes it.
bool mayBeText(ByteView contents);

// Writes one byte for each character of UTF-8 or UTF-16. Outside comments, only ASCII matters.
MutableBytes narrowText(ByteView contents, MutableBytes to);

// Whether the text is base64 and not mistyped hex: it is padded, or has both cases and too few hex digits.
bool looksLikeBase64(ByteView text);

// A decoded view is valid until the next call on the decoder.
class KeyDecoder {
 public:
  // `maxSize` is the length of the longest text to be decoded.
  explicit KeyDecoder(size_t maxSize);

  // Skips whitespace and a leading 0x.
  std::optional<ByteView> hex(ByteView text, bool allowDashes = false);
  // Accepts either alphabet, with or without padding, and skips line ends. With `canonical`, the trailing
  // bits must be zero, and any padding must have the right length.
  std::optional<ByteView> base64(ByteView text, bool canonical = true);

 private:
  Secret digits_;
  Secret bytes_;
};

// Writes two lower-case digits for each byte, and then a zero byte.
void encodeHex(ByteView bytes, MutableBytes to);

}  // namespace pxc
