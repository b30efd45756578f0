// Identities and file keys as keys of a backend, so that on a GPU none is ever in host memory. As for any
// key, only one thread at a time may use or destroy them.
#pragma once

#include "age/held_identity.h"
#include "age/identity_file.h"
#include "age/input.h"
#include "engine/key_agreement.h"

namespace pxc::age {

const Cipher& payloadCipher();
// One chunk, whose plaintext is in the backend's memory. `sealed` is its ciphertext and then its tag.
void sealChunk(Backend& backend, const Key& key, const ChunkNonce& nonce, Memory plaintext,
               MutableBytes sealed);
// Returns false, and gives zeros, if the tag is wrong.
bool openChunk(Backend& backend, const Key& key, const ChunkNonce& nonce, ByteView sealed, Memory plaintext);

// A GPU has no source of randomness. So the key is derived there from two of the kernel's seeds, which are
// never in host memory together.
std::unique_ptr<Key> generateKey(Backend& backend, size_t size);

struct EngineIdentity {
  std::unique_ptr<Key> privateKey;  // null if it has a holder
  Recipient recipient;
  std::shared_ptr<const HeldIdentity> holder{};
};

EngineIdentity identityOf(Backend& backend, std::unique_ptr<Key> privateKey);
std::vector<EngineIdentity> identitiesOf(std::shared_ptr<const HeldIdentity> holder);
std::vector<EngineIdentity> importIdentities(Backend& backend, const IdentityFile& file);

class EngineFileKey {
 public:
  static EngineFileKey generate(Backend& backend);
  // Throws PXC_ERROR_WRONG_KEY if no stanza is for the identities, and PXC_ERROR_AUTHENTICATION if one is but
  // the header's MAC is wrong.
  static EngineFileKey unwrap(Backend& backend, const Input& input,
                              std::span<const EngineIdentity> identities);

  // Throws PXC_ERROR_WEAK_KEY for a recipient of low order. There must be at least one recipient.
  Header headerFor(const std::vector<Recipient>& recipients) const;
  std::unique_ptr<Key> payloadKey(const PayloadNonce& nonce) const;

 private:
  EngineFileKey(Backend& backend, std::unique_ptr<Key> key)
      : backend_(&backend), agreement_(backend.createKeyAgreement()), key_(std::move(key)) {}
  std::unique_ptr<Key> wrapKey(const Key& privateKey, const PublicKey& peer, ByteView salt) const;
  bool tryStanza(const X25519Stanza& stanza, const EngineIdentity& identity);
  bool tryIdentity(std::span<const X25519Stanza> stanzas, const EngineIdentity& identity);
  HeaderMac macOf(const std::vector<Stanza>& stanzas) const;

  Backend* backend_;
  std::unique_ptr<KeyAgreement> agreement_;
  std::unique_ptr<Key> key_;
};

}  // namespace pxc::age
