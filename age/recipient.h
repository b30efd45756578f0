// Recipients: X25519 public keys, written as age1...
#pragma once

#include <array>

#include "base/bytes.h"

namespace pxc::age {

constexpr size_t kCurveKeySize = 32;
constexpr size_t kMaxRecipientsFileSize = kMiB;

using Recipient = std::array<uint8_t, kCurveKeySize>;

std::string textOf(const Recipient& recipient);
[[noreturn]] void failWeakRecipient(const Recipient& recipient);

// Both throw PXC_ERROR_WRONG_KEY, and name any unsupported type. Neither repeats the text.
Recipient parseRecipient(ByteView text);
// The file is UTF-8 or UTF-16, and has at least one recipient.
std::vector<Recipient> parseRecipientsFile(ByteView contents);

}  // namespace pxc::age
