// Secret bytes are read and written through volatile pointers, since the C library's searches and
// vectorised loops leave whole runs of them in vector registers.
#include "base/key_file/encoding.h"

#include <sodium/utils.h>

#include <algorithm>

namespace pxc {
namespace {

constexpr uint8_t kNotAscii = 0x80;

uint32_t byteAt(ByteView bytes, size_t at) {
  return at < bytes.size() ? static_cast<const volatile uint8_t*>(bytes.data())[at] : 0;
}

// Returns 1 or 0, without branching.
uint32_t inRange(uint32_t byte, uint32_t first, uint32_t last) {
  return ((first - 1 - byte) & (byte - last - 1)) >> 31;
}

uint32_t isPrintableAscii(uint32_t byte) {
  return inRange(byte, ' ', '~') | inRange(byte, '\t', '\n') | inRange(byte, '\r', '\r');
}

bool hasByteOrderMark(ByteView contents) {
  const uint32_t start = byteAt(contents, 0) << 8 | byteAt(contents, 1);
  return start == 0xfffe || start == 0xfeff;
}

// Without a byte-order mark, UTF-16 is recognised by the zero beside each ASCII character.
bool isUtf16(ByteView contents) {
  size_t littleEndian = 0;
  size_t bigEndian = 0;
  for (size_t at = 0; at < contents.size(); at += 2) {
    const uint32_t first = byteAt(contents, at);
    const uint32_t second = byteAt(contents, at + 1);
    littleEndian += inRange(first, 1, 0xff) & inRange(second, 0, 0);
    bigEndian += inRange(first, 0, 0) & inRange(second, 1, 0xff);
  }
  return hasByteOrderMark(contents) || 2 * std::max(littleEndian, bigEndian) == contents.size();
}

bool isPrintableUtf8(ByteView contents) {
  uint32_t faults = 0;
  uint32_t pending = 0;  // one bit for each continuation byte that must follow
  for (size_t at = 0; at < contents.size(); ++at) {
    const uint32_t byte = byteAt(contents, at);
    faults |= inRange(byte, 0x80, 0xbf) ^ (pending & 1);
    faults |= (isPrintableAscii(byte) | inRange(byte, 0x80, 0xf4)) ^ 1;
    pending = pending >> 1 | inRange(byte, 0xc0, 0xff) | inRange(byte, 0xe0, 0xff) << 1 |
              inRange(byte, 0xf0, 0xff) << 2;
  }
  return (faults | pending) == 0;
}

// Recognises text in an 8-bit code page, or with a stray control character.
bool isMostlyAscii(ByteView contents) {
  constexpr uint32_t kLongRun = 16;
  size_t count = 0;
  uint32_t run = 0;
  uint32_t hasLongRun = 0;
  for (size_t at = 0; at < contents.size(); ++at) {
    const uint32_t printable = isPrintableAscii(byteAt(contents, at));
    count += printable;
    run = (run + 1) * printable;
    hasLongRun |= inRange(run, kLongRun, kLongRun);
  }
  return hasLongRun != 0 || 8 * count >= 7 * contents.size();
}

const char* charactersOf(const Secret& text) { return reinterpret_cast<const char*>(text.view().data()); }

}  // namespace

ByteView withoutBlanks(ByteView text) {
  while (!text.empty() && isBlank(text.front())) text = text.subspan(1);
  while (!text.empty() && isBlank(text.back())) text = text.first(text.size() - 1);
  return text;
}

bool startsWithText(ByteView text, std::string_view start) {
  for (size_t at = 0; at < start.size(); ++at) {
    if (byteAt(text, at) != viewOf(start)[at]) return false;
  }
  return true;
}

bool mayBeText(ByteView contents) {
  return isMostlyAscii(contents) || isPrintableUtf8(contents) || isUtf16(contents);
}

MutableBytes narrowText(ByteView contents, MutableBytes to) {
  const uint32_t first = byteAt(contents, 0);
  const bool marked = hasByteOrderMark(contents);
  const bool littleEndian =
      marked ? first == 0xff : contents.size() >= 2 && first != 0 && byteAt(contents, 1) == 0;
  const bool bigEndian = marked ? first == 0xfe : first == 0;
  size_t size = 0;
  for (size_t at = 0; at < contents.size();) {
    uint32_t character = byteAt(contents, at++);
    if (littleEndian || bigEndian) {
      const uint32_t second = byteAt(contents, at++);
      character = littleEndian ? second << 8 | character : character << 8 | second;
    } else if (character >= 0xc0) {
      character &= character < 0xe0 ? 0x1f : 0x0f;
      while ((byteAt(contents, at) & 0xc0) == 0x80)
        character = character << 6 | (byteAt(contents, at++) & 0x3f);
      character = std::max<uint32_t>(character, kNotAscii);
    }
    // Byte-order marks, and the invisible spaces that pasting brings along, count as spaces.
    const bool blank = character == 0xfeff || character == 0xa0 || character == 0x200b;
    to[size++] = blank ? ' ' : static_cast<uint8_t>(std::min<uint32_t>(character, kNotAscii));
  }
  return to.first(size);
}

bool looksLikeBase64(ByteView text) {
  size_t hexDigits = 0;
  uint32_t cases = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const uint32_t character = byteAt(text, at);
    hexDigits += inRange(character, '0', '9') | inRange(character, 'a', 'f') | inRange(character, 'A', 'F');
    cases |= inRange(character, 'a', 'z') | inRange(character, 'A', 'Z') << 1;
  }
  return !text.empty() && (text.back() == '=' || (cases == 3 && 4 * hexDigits < 3 * text.size()));
}

KeyDecoder::KeyDecoder(size_t maxSize) : digits_(maxSize + 4), bytes_(maxSize + 4) {}

std::optional<ByteView> KeyDecoder::hex(ByteView text, bool allowDashes) {
  if (text.size() > 2 && (byteAt(text, 0) << 8 | byteAt(text, 1) | 0x20) == ('0' << 8 | 'x'))
    text = text.subspan(2);
  volatile uint8_t* digits = digits_.bytes().data();
  size_t count = 0;
  for (const uint8_t character : text) {
    if (!isBlank(character) && !(allowDashes && character == '-')) digits[count++] = character;
  }
  size_t size = 0;
  if (sodium_hex2bin(bytes_.bytes().data(), bytes_.bytes().size(), charactersOf(digits_), count, nullptr,
                     &size, nullptr) != 0)
    return std::nullopt;
  return bytes_.view().first(size);
}

std::optional<ByteView> KeyDecoder::base64(ByteView text, bool canonical) {
  size_t padding = 0;
  for (; !text.empty() && (text.back() == '=' || isLineEnd(text.back())); text = text.first(text.size() - 1))
    padding += text.back() == '=' ? 1 : 0;
  volatile uint8_t* digits = digits_.bytes().data();
  size_t count = 0;
  for (const uint8_t character : text) {
    // libsodium 1.0.18 would accept a non-ASCII byte as a digit.
    if (character >= kNotAscii) return std::nullopt;
    if (isLineEnd(character)) continue;
    digits[count++] = static_cast<uint8_t>(character + ('-' - '+') * inRange(character, '+', '+') +
                                           ('_' - '/') * inRange(character, '/', '/'));
  }
  if (count % 4 == 1 || (canonical && padding != 0 && padding != roundUp(count, 4) - count))
    return std::nullopt;
  const size_t size = count * 3 / 4;
  // libsodium refuses left-over bits that are not zero, so they are made part of a byte that is dropped.
  while (!canonical && count % 4 != 0) digits[count++] = 'A';
  if (sodium_base642bin(bytes_.bytes().data(), bytes_.bytes().size(), charactersOf(digits_), count, nullptr,
                        nullptr, nullptr, sodium_base64_VARIANT_URLSAFE_NO_PADDING) != 0)
    return std::nullopt;
  return bytes_.view().first(size);
}

void encodeHex(ByteView bytes, MutableBytes to) {
  // This converts a byte at a time, since libsodium's own loop may be vectorised.
  for (size_t at = 0; at < bytes.size(); ++at)
    sodium_bin2hex(reinterpret_cast<char*>(to.subspan(2 * at, 3).data()), 3, &bytes[at], 1);
}

}  // namespace pxc
