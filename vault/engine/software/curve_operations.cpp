#include "vault/engine/software/curve_operations.h"

#include <openssl/ec.h>
#include <openssl/err.h>

#include "age/stanzas.h"
#include "base/host_crypto.h"
#include "vault/algorithms/curve25519.h"
#include "vault/algorithms/ec.h"
#include "vault/engine/software/aead.h"
#include "vault/protocol/hashes.h"

namespace pxc::vault {
namespace {

// Returns nothing for a peer's key that is null or has a low order.
std::optional<Secret> sharedSecret(EVP_PKEY* own, const OpenSslKey& peer, size_t size) {
  const OpenSslKeyContext context = contextFor(own);
  Secret secret(size);
  checkOpenSsl(EVP_PKEY_derive_init(context.get()), "start on ECDH");
  if (peer && EVP_PKEY_derive_set_peer(context.get(), peer.get()) == 1 &&
      EVP_PKEY_derive(context.get(), secret.bytes().data(), &size) == 1)
    return secret;
  ERR_clear_error();
  return std::nullopt;
}

std::optional<Secret> stanzaKey(EVP_PKEY* own, ByteView peer, ByteView share, ByteView recipient) {
  const std::optional<Secret> secret =
      sharedSecret(own, curve25519PublicKey(PXC_VAULT_X25519, peer), kChunkSize);
  if (!secret) return std::nullopt;
  Bytes salt(share.begin(), share.end());
  append(salt, recipient);
  Secret key(age::kDerivedKeySize);
  hkdfSha256(secret->view(), salt, viewOf(age::X25519Stanza::kInfo), key.bytes());
  return key;
}

}  // namespace

ItemStatus CurveKey::signEcdsa(MutableBytes item) const {
  if (item.size() != size_t{2} * binding.size) return ItemStatus::Malformed;
  if (pair == nullptr) return ItemStatus::Faulty;
  const OpenSslKeyContext context = contextFor(pair);
  std::array<uint8_t, kMaxEcdsaDerSize> der{};
  size_t size = der.size();
  checkOpenSsl(EVP_PKEY_sign_init(context.get()), "start on ECDSA");
  checkOpenSsl(EVP_PKEY_sign(context.get(), der.data(), &size, item.data(), binding.size), "sign with ECDSA");
  const uint8_t* next = der.data();
  const Owned<ECDSA_SIG, ECDSA_SIG_free> signature(
      allocated(d2i_ECDSA_SIG(nullptr, &next, static_cast<long>(size))));
  BN_bn2binpad(ECDSA_SIG_get0_r(signature.get()), item.data(), static_cast<int>(binding.size));
  BN_bn2binpad(ECDSA_SIG_get0_s(signature.get()), &item[binding.size], static_cast<int>(binding.size));
  return ItemStatus::Done;
}

ItemStatus CurveKey::signEd25519(MutableBytes item) const {
  if (item.size() < kEd25519SignatureSize) return ItemStatus::Malformed;
  const ByteView message = item.subspan(kEd25519SignatureSize);
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(allocated(EVP_MD_CTX_new()));
  size_t size = kEd25519SignatureSize;
  checkOpenSsl(EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, pair), "start on Ed25519");
  checkOpenSsl(EVP_DigestSign(context.get(), item.data(), &size, message.data(), message.size()),
               "sign with Ed25519");
  return ItemStatus::Done;
}

ItemStatus CurveKey::derive(MutableBytes item) const {
  const EcCurve* curve = findEcCurve(binding.kind);
  if (item.size() != (curve != nullptr ? 2 * binding.size : binding.size)) return ItemStatus::Malformed;
  if (pair == nullptr) return ItemStatus::Faulty;
  const std::optional<Secret> secret = sharedSecret(
      pair, curve != nullptr ? curve->keyFromPoint(item) : curve25519PublicKey(PXC_VAULT_X25519, item),
      binding.size);
  if (!secret) return ItemStatus::BadPoint;
  copySecret(item.data(), secret->view());
  return ItemStatus::Done;
}

ItemStatus CurveKey::rewrapFileKey(MutableBytes item) const {
  if (item.size() != sizeof(FileKeyItem)) return ItemStatus::Malformed;
  auto& given = *reinterpret_cast<FileKeyItem*>(item.data());
  const OpenSslKey ephemeral(allocated(EVP_PKEY_Q_keygen(nullptr, nullptr, "X25519")));
  const Bytes ephemeralPublic = publicKeyOf(ephemeral.get());
  const ByteView nextShare = rawCurve25519Key(ephemeralPublic);
  const std::optional<Secret> opening = stanzaKey(pair, given.share, given.share, given.recipient);
  const std::optional<Secret> sealing =
      stanzaKey(ephemeral.get(), given.nextRecipient, nextShare, given.nextRecipient);
  if (!opening || !sealing) return ItemStatus::BadPoint;

  constexpr std::array<uint8_t, kAeadNonceSize> kNonce{};
  const MutableBytes ciphertext = MutableBytes(given.body).first(age::kFileKeySize);
  const MutableBytes tag = MutableBytes(given.body).last(kAeadTagSize);
  Secret fileKey(age::kFileKeySize);
  if (!Aead{opening->view(), kNonce}.decrypt(ciphertext, tag, fileKey.bytes()))
    return ItemStatus::Inauthentic;
  Aead{sealing->view(), kNonce}.encrypt(fileKey.view(), ciphertext, tag);
  std::ranges::copy(nextShare, given.share);
  return ItemStatus::Done;
}

}  // namespace pxc::vault
