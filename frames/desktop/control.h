// The control messages between a desktop's sender and its receiver. See docs/format.md.
#pragma once

#include <variant>

#include "frames/hpke.h"

namespace pxc::frames {

constexpr std::string_view kStreamKeyInfo = "pixelcrypt 1 stream key";
constexpr size_t kStreamKeySize = 32;
constexpr uint32_t kDesktopTrack = 0;

// The sender's answer to an offer: a stream key, and the preamble of the stream that it opens.
struct Grant {
  WrappedKey key;
  Bytes preamble;

  static bool begins(ByteView message);
  static Grant parse(ByteView message);
  Bytes serialise() const;
};

struct KeyOffer {
  PublicKey publicKey;
};

// Asks for any key frame with this counter or a later one.
struct KeyFrameRequest {
  uint64_t counter;
};

using Request = std::variant<KeyOffer, KeyFrameRequest>;

Request parseRequest(ByteView bytes);
Bytes serialise(const Request& request);

}  // namespace pxc::frames
