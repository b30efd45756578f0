// The JSON of a key file: a ClearKey key set, or any other value whose objects have a "k" and maybe a "kid".
#pragma once

#include <functional>

#include "base/bytes.h"
#include "base/error.h"

namespace pxc {

// The part of a key file's text that is still to be read.
struct KeyText {
  MutableBytes rest;
  size_t line = 1;

  // Returns zero past the end of the text.
  uint8_t peek(size_t ahead = 0) const { return ahead < rest.size() ? rest[ahead] : 0; }
  uint8_t take() {
    const uint8_t character = peek();
    rest = rest.subspan(rest.empty() ? 0 : 1);
    if (character == '\n' || (character == '\r' && peek() != '\n')) ++line;
    return character;
  }
  [[noreturn]] void refuse(std::string_view reason) const {
    fail(PXC_ERROR_WRONG_KEY, "line {}: {}", line, reason);
  }
};

// Receives an object's "kid", which may be empty, and its "k", both still in base64.
using JsonKeyVisitor = std::function<void(ByteView id, ByteView key)>;

// Consumes one JSON value from the text. Its strings are unescaped in place, and never copied.
void takeJsonKeys(KeyText& text, const JsonKeyVisitor& visit);

}  // namespace pxc
