// Bech32 (BIP 173), in which age writes its keys. The data may be a secret: it is handled a byte at a time in
// the caller's memory, and no branch or address depends on a valid one.
#pragma once

#include "base/bytes.h"

namespace pxc::age {

// The human-readable part, the separator, the data and the checksum.
constexpr size_t bech32Size(std::string_view prefix, size_t dataSize) {
  return prefix.size() + 1 + divideUp(8 * dataSize, 5) + 6;
}

// Fills `text`, which has bech32Size() bytes, in the case of the prefix.
void toBech32(std::string_view prefix, ByteView data, MutableBytes text);
// For a public value only, since the text is in ordinary memory.
std::string publicBech32(std::string_view prefix, ByteView data);

// Returns false unless the text is all in one case, and has this prefix, exactly enough data to fill `data`,
// and the right checksum.
bool fromBech32(std::string_view prefix, ByteView text, MutableBytes data);

}  // namespace pxc::age
