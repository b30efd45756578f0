// The file key on the host: wrapping it into a header, finding it there, and deriving from it.
#pragma once

#include "age/held_identity.h"
#include "age/input.h"
#include "base/secret.h"

namespace pxc::age {

Recipient recipientOf(ByteView identity);

class FileKey {
 public:
  static FileKey generate();
  // These return nullopt if no stanza is for that secret, and throw if one is but the header's MAC is wrong.
  static std::optional<FileKey> fromIdentity(const Input& input, ByteView identity);
  static std::optional<FileKey> fromHolder(const Input& input, const HeldIdentity& holder);
  static std::optional<FileKey> fromPassphrase(const Input& input, ByteView passphrase);

  // Throws PXC_ERROR_WEAK_KEY for a recipient of low order. There must be at least one recipient.
  Header headerFor(const std::vector<Recipient>& recipients) const;
  Header headerFor(ByteView passphrase, uint32_t workFactor) const;
  Secret payloadKey(const PayloadNonce& nonce) const;

 private:
  FileKey() = default;
  static std::optional<FileKey> unwrap(const Secret& wrapKey, const WrappedKey& body, const Header& header);
  static std::optional<FileKey> fromStanzas(std::span<const X25519Stanza> stanzas, ByteView identity,
                                            const Header& header);
  WrappedKey wrap(const Secret& wrapKey) const;
  Header authenticated(std::vector<Stanza> stanzas) const;

  Secret key_{kFileKeySize};
};

}  // namespace pxc::age
