// SFrame (RFC 9605) with cipher suite 4, AES-128-GCM and SHA-256. Its key and salt stay on the backend.
#pragma once

#include "base/wire.h"
#include "codec/picture.h"

namespace pxc::frames {

struct SFrameHeader {
  uint64_t keyId = 0;
  uint64_t counter = 0;

  static SFrameHeader read(WireReader& reader);
  Bytes serialise() const;
};

// A parsed SFrame. It points into the bytes that it was read from.
struct SFrame {
  SFrameHeader header;
  ByteView headerBytes;
  ByteView ciphertext;
  std::array<uint8_t, kMaxTagSize> tag{};

  // Consumes the rest of the reader.
  static SFrame read(WireReader& reader);
};

class SFrameKey {
 public:
  SFrameKey(Backend& backend, const Key& baseKey, uint64_t keyId);

  // Appends the SFrame. A counter must be used only once.
  void seal(Bytes& to, uint64_t counter, ByteView metadata, ByteView plaintext) const;
  SealedPayload payloadOf(const SFrame& frame, ByteView metadata) const;

 private:
  Backend& backend_;
  uint64_t keyId_;
  std::unique_ptr<Key> key_;
  std::unique_ptr<Key> salt_;
};

// Returns false if the tag is wrong. With no `plaintext`, it only authenticates.
bool open(Backend& backend, const SealedPayload& payload, Memory plaintext);

}  // namespace pxc::frames
