#include "frames/hpke.h"

#include <algorithm>

#include "base/host_crypto.h"
#include "base/secret.h"
#include "codec/picture.h"
#include "engine/runner.h"

namespace pxc::frames {
namespace {

constexpr std::array<uint8_t, 5> kKemSuite = {'K', 'E', 'M', 0, 0x20};
constexpr std::array<uint8_t, 10> kHpkeSuite = {'H', 'P', 'K', 'E', 0, 0x20, 0, 1, 0, 1};
constexpr uint8_t kBaseMode = 0;
constexpr size_t kBaseNonceSize = 12;
static_assert(Hpke::kSeedSize == kX25519Size);

// Builds the input that LabeledExtract passes to Extract.
Bytes labelled(ByteView suite, std::string_view label, ByteView rest = {}) {
  Bytes bytes;
  for (const ByteView part : {viewOf("HPKE-v1"), suite, viewOf(label), rest}) append(bytes, part);
  return bytes;
}

// Builds the info that LabeledExpand passes to Expand.
Bytes labelledInfo(size_t size, ByteView suite, std::string_view label, ByteView info) {
  Bytes bytes;
  appendBigEndian(bytes, size, 2);
  append(bytes, labelled(suite, label, info));
  return bytes;
}

}  // namespace

Hpke::Hpke(Backend& backend, ByteView info)
    : backend_(backend), agreement_(backend.createKeyAgreement()), scheduleContext_{kBaseMode} {
  append(scheduleContext_, hmacSha256(Digest{}, labelled(kHpkeSuite, "psk_id_hash")));
  append(scheduleContext_, hmacSha256(Digest{}, labelled(kHpkeSuite, "info_hash", info)));
}

// Returns a key that begins with `start`, and whose other `rest` bytes are yet to be written.
std::unique_ptr<Key> Hpke::blankKey(ByteView start, size_t rest) {
  Bytes bytes(start.begin(), start.end());
  bytes.resize(start.size() + rest);
  return backend_.importKey({nullptr, bytes.size()}, bytes);
}

// LabeledExtract with no salt and then LabeledExpand, from 32 bytes to 32.
std::unique_ptr<Key> Hpke::kemDerive(std::string_view extractLabel, const Key& material,
                                     std::string_view expandLabel, ByteView info) {
  const Bytes prefix = labelled(kKemSuite, extractLabel);
  const std::unique_ptr<Key> input = blankKey(prefix, kX25519Size);
  backend_.copy(agreement_->keyMemory(*input) + prefix.size(), agreement_->keyMemory(material), kX25519Size);
  return backend_.deriveKey({nullptr, kX25519Size}, *input, {},
                            labelledInfo(kX25519Size, kKemSuite, expandLabel, info));
}

KeyPair Hpke::deriveKeyPair(ByteView seed) {
  std::unique_ptr<Key> privateKey =
      kemDerive("dkp_prk", *backend_.importKey({nullptr, kSeedSize}, seed), "sk", {});
  const PublicKey publicKey = agreement_->publicKeyOf(*privateKey);
  return {std::move(privateKey), publicKey};
}

KeyPair Hpke::generateKeyPair() {
  Secret seed(kSeedSize);
  fillFromKernel(seed.bytes());
  return deriveKeyPair(seed.view());
}

Hpke::Context Hpke::schedule(const Key& agreed, const PublicKey& encapsulation, const PublicKey& recipient) {
  Bytes kemContext(encapsulation.begin(), encapsulation.end());
  append(kemContext, recipient);
  const std::unique_ptr<Key> shared = kemDerive("eae_prk", agreed, "shared_secret", kemContext);
  const std::unique_ptr<Key> noPsk = blankKey(labelled(kHpkeSuite, "secret"), 0);
  const auto expand = [&](KeyType type, std::string_view label) {
    return agreement_->deriveSalted(type, *noPsk, *shared,
                                    labelledInfo(type.size, kHpkeSuite, label, scheduleContext_));
  };
  const Cipher& cipher = SealedPayload::cipher();
  return {expand({&cipher, cipher.keySize}, "key"), expand({nullptr, kBaseNonceSize}, "base_nonce")};
}

WrappedKey Hpke::wrap(const Key& key, size_t size, const PublicKey& recipient, const KeyPair& ephemeral,
                      ByteView aad) {
  const Context context =
      schedule(*agreement_->agree(*ephemeral.privateKey, recipient), ephemeral.publicKey, recipient);
  WrappedKey wrapped{ephemeral.publicKey, Bytes(size)};
  const SealedPayload payload{
      context.key.get(), context.nonce.get(), {}, {aad.begin(), aad.end()}, wrapped.ciphertext};
  Piece piece = payload.piece();
  piece.input = agreement_->keyMemory(key);
  piece.output = Memory::host(wrapped.ciphertext.data());
  runPiece(backend_, {SealedPayload::cipher(), Direction::Encrypt}, piece);
  append(wrapped.ciphertext, piece.tag);
  return wrapped;
}

std::unique_ptr<Key> Hpke::unwrap(const WrappedKey& wrapped, const KeyPair& recipient, ByteView aad) {
  const ByteView sealed = wrapped.ciphertext;
  if (sealed.size() <= kMaxTagSize || sealed.size() > kMaxTagSize + kMaxKeySize) return nullptr;
  const Context context = schedule(*agreement_->agree(*recipient.privateKey, wrapped.encapsulation),
                                   wrapped.encapsulation, recipient.publicKey);
  SealedPayload payload{context.key.get(),
                        context.nonce.get(),
                        {},
                        {aad.begin(), aad.end()},
                        sealed.first(sealed.size() - kMaxTagSize)};
  std::ranges::copy(sealed.last(kMaxTagSize), payload.tag.begin());

  std::unique_ptr<Key> key = blankKey({}, payload.ciphertext.size());
  Piece piece = payload.piece();
  piece.output = agreement_->keyMemory(*key);
  runPiece(backend_, {SealedPayload::cipher(), Direction::Decrypt}, piece);
  return piece.authentic ? std::move(key) : nullptr;
}

}  // namespace pxc::frames
