// Canonical base64, for public values. The header's has no padding, and the armour's has.
#pragma once

#include "base/bytes.h"

namespace pxc::age {

enum class Padding { None, Required };

// Both the header and the armour wrap their base64 at this width.
constexpr size_t kColumns = 64;
constexpr size_t kBytesPerLine = kColumns / 4 * 3;

std::string toBase64(ByteView bytes, Padding padding = Padding::None);
// Returns nullopt unless the text is exactly what toBase64 would write.
std::optional<Bytes> fromBase64(std::string_view text, Padding padding = Padding::None);

}  // namespace pxc::age
