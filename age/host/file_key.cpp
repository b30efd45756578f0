#include "age/host/file_key.h"

#include <sodium/crypto_scalarmult.h>
#include <sodium/utils.h>

#include "age/host/aead.h"
#include "base/error.h"
#include "base/host_crypto.h"

namespace pxc::age {
namespace {

Secret derive(const Secret& secret, ByteView salt, std::string_view info) {
  Secret key(kDerivedKeySize);
  hkdfSha256(secret.view(), salt, viewOf(info), key.bytes());
  return key;
}

// libsodium reads the scalar where it lies, and OpenSSL would copy it to the heap. The result is nullopt if
// the point has a low order, which would make the shared secret zero.
std::optional<Secret> x25519WrapKey(ByteView scalar, ByteView point, ByteView salt) {
  Secret shared(kCurveKeySize);
  if (crypto_scalarmult(shared.bytes().data(), scalar.first(kCurveKeySize).data(), point.data()) != 0)
    return std::nullopt;
  return derive(shared, salt, X25519Stanza::kInfo);
}

Secret scryptWrapKey(const ScryptStanza& stanza, ByteView passphrase) {
  const uint64_t memory = (uint64_t{128} * ScryptStanza::kR << stanza.workFactor) + kMiB;
  Secret key(kDerivedKeySize);
  scrypt(passphrase, stanza.labelledSalt(), stanza.workFactor, ScryptStanza::kR, ScryptStanza::kP, memory,
         key.bytes());
  return key;
}

HeaderMac macOf(const Secret& fileKey, const std::vector<Stanza>& stanzas) {
  return hmacSha256(derive(fileKey, {}, kHeaderInfo).view(), viewOf(authenticatedText(stanzas)));
}

}  // namespace

Recipient recipientOf(ByteView identity) {
  // libsodium uses its output to hold the clamped scalar.
  Secret point(kCurveKeySize);
  if (crypto_scalarmult_base(point.bytes().data(), identity.first(kCurveKeySize).data()) != 0)
    fail(PXC_ERROR_INTERNAL, "libsodium could not make a public key");
  Recipient recipient{};
  std::ranges::copy(point.view(), recipient.begin());
  return recipient;
}

FileKey FileKey::generate() {
  FileKey key;
  fillFromKernel(key.key_.bytes());
  return key;
}

std::optional<FileKey> FileKey::unwrap(const Secret& wrapKey, const WrappedKey& body, const Header& header) {
  FileKey key;
  if (!Aead(wrapKey.view()).open({}, body, key.key_.bytes())) return std::nullopt;
  if (sodium_memcmp(macOf(key.key_, header.stanzas).data(), header.mac.data(), header.mac.size()) != 0)
    failWrongMac();
  return key;
}

std::optional<FileKey> FileKey::fromStanzas(std::span<const X25519Stanza> stanzas, ByteView identity,
                                            const Header& header) {
  const Recipient recipient = recipientOf(identity);
  for (const X25519Stanza& stanza : stanzas) {
    const std::optional<Secret> wrapKey = x25519WrapKey(identity, stanza.share, stanza.salt(recipient));
    if (!wrapKey) failLowOrderShare();
    if (std::optional<FileKey> key = unwrap(*wrapKey, stanza.body, header)) return key;
  }
  return std::nullopt;
}

std::optional<FileKey> FileKey::fromIdentity(const Input& input, ByteView identity) {
  return fromStanzas(input.stanzas().x25519, identity, input.header());
}

std::optional<FileKey> FileKey::fromHolder(const Input& input, const HeldIdentity& holder) {
  Secret ephemeral(kCurveKeySize);
  fillFromKernel(ephemeral.bytes());
  const std::optional<X25519Stanza> stanza =
      holder.rewrap(input.stanzas().x25519, recipientOf(ephemeral.view()));
  return stanza ? fromStanzas({&*stanza, 1}, ephemeral.view(), input.header()) : std::nullopt;
}

std::optional<FileKey> FileKey::fromPassphrase(const Input& input, ByteView passphrase) {
  const std::optional<ScryptStanza>& stanza = input.stanzas().scrypt;
  if (!stanza) return std::nullopt;
  return unwrap(scryptWrapKey(*stanza, passphrase), stanza->body, input.header());
}

WrappedKey FileKey::wrap(const Secret& wrapKey) const {
  WrappedKey body{};
  Aead(wrapKey.view()).seal({}, key_.view(), body);
  return body;
}

Header FileKey::authenticated(std::vector<Stanza> stanzas) const {
  const HeaderMac mac = macOf(key_, stanzas);
  return {std::move(stanzas), mac};
}

Header FileKey::headerFor(const std::vector<Recipient>& recipients) const {
  checkStanzaCount(recipients.size());
  std::vector<Stanza> stanzas;
  Secret ephemeral(kCurveKeySize);
  for (const Recipient& recipient : recipients) {
    fillFromKernel(ephemeral.bytes());
    X25519Stanza stanza{.share = recipientOf(ephemeral.view())};
    const std::optional<Secret> wrapKey = x25519WrapKey(ephemeral.view(), recipient, stanza.salt(recipient));
    if (!wrapKey) failWeakRecipient(recipient);
    stanza.body = wrap(*wrapKey);
    stanzas.push_back(stanzaOf(stanza));
  }
  return authenticated(std::move(stanzas));
}

Header FileKey::headerFor(ByteView passphrase, uint32_t workFactor) const {
  ScryptStanza stanza{.workFactor = workFactor};
  fillRandom(stanza.salt);
  stanza.body = wrap(scryptWrapKey(stanza, passphrase));
  return authenticated({stanzaOf(stanza)});
}

Secret FileKey::payloadKey(const PayloadNonce& nonce) const { return derive(key_, nonce, kPayloadInfo); }

}  // namespace pxc::age
