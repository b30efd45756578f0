#include "age/engine/keys.h"

#include <fmt/ranges.h>
#include <sodium/utils.h>

#include "engine/runner.h"

namespace pxc::age {
namespace {

constexpr size_t kSeedSize = 32;
constexpr ChunkNonce kWrapNonce{};
// An identity file may hold hundreds.
constexpr size_t kMaxNamedRecipients = 3;

[[noreturn]] void failNoStanza(const Input& input, std::span<const EngineIdentity> identities) {
  if (input.stanzas().scrypt) {
    fail(PXC_ERROR_WRONG_KEY,
         "the file is under a passphrase, which only the decrypt command takes; encrypt it to a public key");
  }
  std::vector<std::string> names;
  for (const EngineIdentity& identity : identities.first(std::min(identities.size(), kMaxNamedRecipients)))
    names.push_back(textOf(identity.recipient));
  fail(PXC_ERROR_WRONG_KEY, "the file is not encrypted to {}{}", fmt::join(names, " or "),
       names.size() < identities.size() ? ", or to the other identities" : "");
}

}  // namespace

const Cipher& payloadCipher() { return cipherNamed("chacha20-poly1305"); }

void sealChunk(Backend& backend, const Key& key, const ChunkNonce& nonce, Memory plaintext,
               MutableBytes sealed) {
  Piece piece{.key = &key,
              .iv = nonce,
              .input = plaintext,
              .output = Memory::host(sealed.data()),
              .size = sealed.size() - kChunkTagSize,
              .tagSize = kChunkTagSize};
  runPiece(backend, {payloadCipher(), Direction::Encrypt}, piece);
  std::ranges::copy(piece.tag, sealed.last(kChunkTagSize).begin());
}

bool openChunk(Backend& backend, const Key& key, const ChunkNonce& nonce, ByteView sealed, Memory plaintext) {
  Piece piece{.key = &key,
              .iv = nonce,
              .input = Memory::host(sealed.data()),
              .output = plaintext,
              .size = sealed.size() - kChunkTagSize,
              .tagSize = kChunkTagSize};
  std::ranges::copy(sealed.last(kChunkTagSize), piece.tag.begin());
  runPiece(backend, {payloadCipher(), Direction::Decrypt}, piece);
  return piece.authentic;
}

std::unique_ptr<Key> generateKey(Backend& backend, size_t size) {
  Secret seed(kSeedSize);
  fillFromKernel(seed.bytes());
  const std::unique_ptr<Key> first = backend.importKey({nullptr, kSeedSize}, seed.view());
  fillFromKernel(seed.bytes());
  return backend.deriveKey({nullptr, size}, *first, seed.view(), {});
}

EngineIdentity identityOf(Backend& backend, std::unique_ptr<Key> privateKey) {
  const Recipient recipient = backend.createKeyAgreement()->publicKeyOf(*privateKey);
  return {std::move(privateKey), recipient};
}

std::vector<EngineIdentity> identitiesOf(std::shared_ptr<const HeldIdentity> holder) {
  std::vector<EngineIdentity> identities;
  identities.push_back({nullptr, holder->recipient(), std::move(holder)});
  return identities;
}

std::vector<EngineIdentity> importIdentities(Backend& backend, const IdentityFile& file) {
  std::vector<EngineIdentity> identities;
  for (const ByteView secret : file.identities())
    identities.push_back(identityOf(backend, backend.importKey({nullptr, kCurveKeySize}, secret)));
  return identities;
}

EngineFileKey EngineFileKey::generate(Backend& backend) {
  return {backend, generateKey(backend, kFileKeySize)};
}

// Returns null if the peer's key has a low order.
std::unique_ptr<Key> EngineFileKey::wrapKey(const Key& privateKey, const PublicKey& peer,
                                            ByteView salt) const {
  try {
    return backend_->deriveKey({&payloadCipher(), kDerivedKeySize}, *agreement_->agree(privateKey, peer),
                               salt, viewOf(X25519Stanza::kInfo));
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_WEAK_KEY) throw;
    return nullptr;
  }
}

bool EngineFileKey::tryStanza(const X25519Stanza& stanza, const EngineIdentity& identity) {
  const std::unique_ptr<Key> key =
      wrapKey(*identity.privateKey, stanza.share, stanza.salt(identity.recipient));
  if (!key) failLowOrderShare();
  return openChunk(*backend_, *key, kWrapNonce, stanza.body, agreement_->keyMemory(*key_));
}

bool EngineFileKey::tryIdentity(std::span<const X25519Stanza> stanzas, const EngineIdentity& identity) {
  if (!identity.holder)
    return std::ranges::any_of(stanzas,
                               [&](const X25519Stanza& stanza) { return tryStanza(stanza, identity); });
  // The file key goes from the holder to the backend under a key pair that exists only there, for one file.
  const EngineIdentity ephemeral = identityOf(*backend_, generateKey(*backend_, kCurveKeySize));
  const std::optional<X25519Stanza> stanza = identity.holder->rewrap(stanzas, ephemeral.recipient);
  if (stanza && !tryStanza(*stanza, ephemeral))
    fail(PXC_ERROR_DEVICE, "the file key came back from the identity's holder damaged");
  return stanza.has_value();
}

HeaderMac EngineFileKey::macOf(const std::vector<Stanza>& stanzas) const {
  return agreement_->hmac(*backend_->deriveKey({nullptr, kDerivedKeySize}, *key_, {}, viewOf(kHeaderInfo)),
                          viewOf(authenticatedText(stanzas)));
}

EngineFileKey EngineFileKey::unwrap(Backend& backend, const Input& input,
                                    std::span<const EngineIdentity> identities) {
  EngineFileKey key(backend, backend.importKey({nullptr, kFileKeySize}, Bytes(kFileKeySize)));
  const Header& header = input.header();
  for (const EngineIdentity& identity : identities) {
    if (!key.tryIdentity(input.stanzas().x25519, identity)) continue;
    if (sodium_memcmp(key.macOf(header.stanzas).data(), header.mac.data(), header.mac.size()) != 0)
      failWrongMac();
    return key;
  }
  failNoStanza(input, identities);
}

Header EngineFileKey::headerFor(const std::vector<Recipient>& recipients) const {
  checkStanzaCount(recipients.size());
  Header header;
  for (const Recipient& recipient : recipients) {
    const EngineIdentity ephemeral = identityOf(*backend_, generateKey(*backend_, kCurveKeySize));
    X25519Stanza stanza{.share = ephemeral.recipient};
    const std::unique_ptr<Key> key = wrapKey(*ephemeral.privateKey, recipient, stanza.salt(recipient));
    if (!key) failWeakRecipient(recipient);
    sealChunk(*backend_, *key, kWrapNonce, agreement_->keyMemory(*key_), stanza.body);
    header.stanzas.push_back(stanzaOf(stanza));
  }
  header.mac = macOf(header.stanzas);
  return header;
}

std::unique_ptr<Key> EngineFileKey::payloadKey(const PayloadNonce& nonce) const {
  return backend_->deriveKey({&payloadCipher(), kDerivedKeySize}, *key_, nonce, viewOf(kPayloadInfo));
}

}  // namespace pxc::age
