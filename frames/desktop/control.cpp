#include "frames/desktop/control.h"

#include "frames/preamble.h"

namespace pxc::frames {
namespace {

constexpr std::array<uint8_t, 4> kGrantMagic = {'P', 'X', 'C', 'K'};

enum RequestKind : uint8_t { kOfferKind = 1, kKeyFrameKind = 2 };

void readVersion(WireReader& reader) {
  if (const auto version = reader.number<uint8_t>(); version != kFirstVersion) {
    fail(PXC_ERROR_VERSION,
         "the other end uses format version {}, and this release uses version {}; upgrade pixelcrypt",
         version, kFirstVersion);
  }
}

}  // namespace

bool Grant::begins(ByteView message) {
  return message.size() >= kGrantMagic.size() &&
         std::equal(kGrantMagic.begin(), kGrantMagic.end(), message.begin());
}

Grant Grant::parse(ByteView message) {
  WireReader reader(message, PXC_ERROR_AUTHENTICATION, "the message with the stream key is damaged");
  reader.bytes(kGrantMagic.size());
  readVersion(reader);
  Grant grant{};
  reader.fill(grant.key.encapsulation);
  append(grant.key.ciphertext, reader.bytes(kStreamKeySize + kMaxTagSize));
  reader.require(reader.rest().size() <= kMaxPreambleSize);
  append(grant.preamble, reader.rest());
  return grant;
}

Bytes Grant::serialise() const {
  Bytes bytes;
  append(bytes, kGrantMagic);
  appendBigEndian(bytes, kFirstVersion, 1);
  for (const ByteView part : {ByteView(key.encapsulation), ByteView(key.ciphertext), ByteView(preamble)})
    append(bytes, part);
  return bytes;
}

Request parseRequest(ByteView bytes) {
  WireReader reader(bytes, PXC_ERROR_FORMAT, "the receiver's request is malformed");
  readVersion(reader);
  const auto kind = reader.number<uint8_t>();
  reader.require(kind == kOfferKind || kind == kKeyFrameKind);
  Request request;
  if (kind == kOfferKind) {
    reader.fill(request.emplace<KeyOffer>().publicKey);
  } else {
    request = KeyFrameRequest{reader.number<uint64_t>()};
  }
  reader.require(reader.rest().empty());
  return request;
}

Bytes serialise(const Request& request) {
  const auto* offer = std::get_if<KeyOffer>(&request);
  Bytes bytes;
  appendBigEndian(bytes, kFirstVersion, 1);
  appendBigEndian(bytes, offer != nullptr ? kOfferKind : kKeyFrameKind, 1);
  if (offer != nullptr) {
    append(bytes, offer->publicKey);
  } else {
    appendBigEndian(bytes, std::get<KeyFrameRequest>(request).counter, 8);
  }
  return bytes;
}

}  // namespace pxc::frames
