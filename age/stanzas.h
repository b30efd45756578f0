// The stanzas of the two recipient types that are supported. Each holds the file key under ChaCha20-Poly1305,
// with a nonce of zeros and a wrap key of its own.
#pragma once

#include "age/header.h"
#include "age/payload.h"
#include "age/recipient.h"

namespace pxc::age {

using WrappedKey = std::array<uint8_t, kFileKeySize + kChunkTagSize>;

// The wrap key is HKDF-SHA-256 of the shared secret, with salt() and kInfo.
struct X25519Stanza {
  static constexpr std::string_view kInfo = "age-encryption.org/v1/X25519";

  std::array<uint8_t, kCurveKeySize> share;
  WrappedKey body;

  Bytes salt(const Recipient& recipient) const;
};

// The wrap key is scrypt of the passphrase, with labelledSalt() and N = 2^workFactor.
struct ScryptStanza {
  static constexpr uint32_t kR = 8;
  static constexpr uint32_t kP = 1;
  // These are age's own, and take 256 MiB and 4 GiB.
  static constexpr uint32_t kDefaultWorkFactor = 18;
  static constexpr uint32_t kMaxWorkFactor = 22;

  std::array<uint8_t, 16> salt;
  uint32_t workFactor;
  WrappedKey body;

  Bytes labelledSalt() const;
};

Stanza stanzaOf(const X25519Stanza& stanza);
Stanza stanzaOf(const ScryptStanza& stanza);

// There is an scrypt stanza alone, or at least one X25519 stanza.
struct KnownStanzas {
  std::vector<X25519Stanza> x25519;
  std::optional<ScryptStanza> scrypt;
};

// Skips other types, and throws PXC_ERROR_WRONG_KEY with their names if that leaves nothing. It also refuses
// a malformed stanza, and a work factor past the limit.
KnownStanzas knownStanzasOf(const Header& header);

}  // namespace pxc::age
