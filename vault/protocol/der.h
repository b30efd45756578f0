// DER elements with under 128 bytes of contents, whose length takes one byte.
#pragma once

#include "base/bytes.h"

namespace pxc::vault {

inline Bytes derElement(uint8_t tag, ByteView contents) {
  Bytes der = {tag, static_cast<uint8_t>(contents.size())};
  append(der, contents);
  return der;
}

// Removes an element with that tag from the front of `der`, and returns its contents.
inline std::optional<ByteView> takeElement(ByteView& der, uint8_t tag) {
  if (der.size() < 2 || der[0] != tag || der[1] > 127 || der[1] > der.size() - 2) return std::nullopt;
  const ByteView contents = der.subspan(2, der[1]);
  der = der.subspan(2 + contents.size());
  return contents;
}

}  // namespace pxc::vault
