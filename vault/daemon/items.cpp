#include "vault/daemon/items.h"

#include <openssl/crypto.h>
#include <openssl/ec.h>

#include <cstring>

#include "vault/algorithms/curve25519.h"

namespace pxc::vault {
namespace {

using Spare = std::span<uint8_t, kMaxEcdsaDerSize>;

constexpr Verdict kNotAuthentic{PXC_ERROR_AUTHENTICATION, kInauthentic};
constexpr Verdict kMalformedEntry{PXC_ERROR_ARGUMENT,
                                  "a message is malformed; use the client in libpixelcrypt-vault"};

const KeyBinding& bindingOf(const ItemContext& message) { return message.key.record.wrapped.binding; }

Verdict keepAll(const ItemContext& /*message*/, MutableBytes& /*item*/, Spare /*spare*/) { return {}; }

template <uint32_t Size>
Verdict keepFirst(const ItemContext& /*message*/, MutableBytes& item, Spare /*spare*/) {
  item = item.first(Size);
  return {};
}

Verdict fillCbc(const ItemContext& /*message*/, ByteView input, MutableBytes& item) {
  item = item.first(input.size() == kCbcBlockSize ? 0 : input.size());
  std::copy_n(input.begin(), item.size(), item.begin());
  return {};
}

// The padding reads a digest or a ciphertext more than once.
class NumberCopy {
 public:
  explicit NumberCopy(ByteView input) : size_(input.size()) { std::ranges::copy(input, bytes_.begin()); }
  ByteView view() const { return {bytes_.data(), size_}; }

 private:
  std::array<uint8_t, PXC_VAULT_MAX_SIGNATURE> bytes_;
  size_t size_;
};

Verdict fillRsa(const ItemContext& message, ByteView input, MutableBytes& item) {
  const Request& request = message.request;
  const KeyProperties& key = message.key.properties;
  const NumberCopy own(input);
  const bool hasTrailer = request.operation == Operation::DecryptPkcs1;
  item = item.first(bindingOf(message).size / 4 + (hasTrailer ? sizeof(Pkcs1Trailer) : 0));
  if (hasTrailer) return encodePkcs1Ciphertext(key, own.view(), item);
  if (request.operation == Operation::DecryptOaep)
    return encodeCiphertext(key, request.oaep, own.view(), item);
  if (message.entry.capacity < key.modulus.size()) return kNoCapacity;
  return encodeDigest(key, request.signing, own.view(), item);
}

Verdict extractRsa(const ItemContext& message, MutableBytes& item, Spare /*spare*/) {
  const KeyProperties& key = message.key.properties;
  if (message.request.operation == Operation::SignRsa) {
    item = item.last(key.modulus.size());
  } else if (message.request.operation == Operation::DecryptPkcs1) {
    const ByteView text = pkcs1MessageIn(item);
    item = item.subspan(text.data() - item.data(), text.size());
  } else {
    const std::optional<size_t> size = removeOaep(key, message.request.oaep, item);
    if (!size) return kBadCiphertext;
    item = item.first(*size);
  }
  return {};
}

Verdict fillEcdsa(const ItemContext& message, ByteView input, MutableBytes& item) {
  item = item.first(size_t{2} * bindingOf(message).size);
  return encodeDigest(message.key.properties, message.request.signing, input, item);
}

Verdict extractEcdsa(const ItemContext& message, MutableBytes& item, Spare spare) {
  if (message.request.signing.scheme == PXC_VAULT_ECDSA_DER) item = spare.first(encodeEcdsaDer(item, spare));
  return {};
}

template <uint32_t ResultSize>
Verdict fillBehindResult(const ItemContext& /*message*/, ByteView input, MutableBytes& item) {
  item = item.first(ResultSize + input.size());
  std::ranges::copy(input, item.begin() + ResultSize);
  return {};
}

Verdict fillPeer(const ItemContext& message, ByteView input, MutableBytes& item) {
  const KeyBinding& key = bindingOf(message);
  if (key.kind == KeyKind::X25519) {
    if (input.size() != key.size) return {PXC_ERROR_ARGUMENT, "an X25519 public key has 32 bytes"};
  } else if (input.size() == 1 + 2 * key.size && input[0] == POINT_CONVERSION_UNCOMPRESSED) {
    input = input.subspan(1);
  } else {
    return {PXC_ERROR_ARGUMENT,
            "the peer's public key is not an uncompressed point of the key's curve, which has "
            "65 bytes on P-256 and 97 on P-384"};
  }
  return fillBehindResult<0>(message, input, item);
}

Verdict extractSecret(const ItemContext& message, MutableBytes& item, Spare /*spare*/) {
  item = item.first(bindingOf(message).size);
  return {};
}

Verdict fillGcm(const ItemContext& message, ByteView input, MutableBytes& item) {
  GcmHeader header{};
  if (input.size() < kGcmSizeField) return kMalformedEntry;
  header.associatedSize = static_cast<uint32_t>(readBigEndian(NumberCopy(input.first(kGcmSizeField)).view()));
  input = input.subspan(kGcmSizeField);
  const size_t tagSize = message.request.operation == Operation::DecryptGcm ? sizeof header.tag : 0;
  if (input.size() < header.associatedSize + sizeof header.nonce + tagSize)
    return tagSize != 0 ? kNotAuthentic : kMalformedEntry;
  const ByteView nonce = input.subspan(header.associatedSize, sizeof header.nonce);
  const ByteView text(nonce.end(), input.end() - static_cast<ptrdiff_t>(tagSize));
  std::ranges::copy(nonce, header.nonce);
  std::ranges::copy(input.last(tagSize), header.tag);
  item = item.first(sizeof header + roundUp(header.associatedSize, 16) + text.size());
  std::memcpy(item.data(), &header, sizeof header);
  std::ranges::copy(input.first(header.associatedSize), item.begin() + sizeof header);
  copySecret(item.last(text.size()).data(), text);
  return {};
}

// The result of encrypting is the nonce, the ciphertext and the tag, which fit in the item.
Verdict extractGcm(const ItemContext& message, MutableBytes& item, Spare /*spare*/) {
  const GcmHeader header = *reinterpret_cast<const GcmHeader*>(item.data());
  const MutableBytes text = item.subspan(sizeof header + roundUp(header.associatedSize, 16));
  if (message.request.operation == Operation::DecryptGcm) {
    item = text;
    return {};
  }
  item = item.first(kGcmOverhead + text.size());
  std::memmove(&item[sizeof header.nonce], text.data(), text.size());
  std::ranges::copy(header.tag, item.last(sizeof header.tag).begin());
  return {};
}

// The integrity check values of RFC 3394 and RFC 5649.
std::array<uint8_t, kSemiblockSize> checkValue(pxc_vault_wrapping wrapping, size_t size) {
  if (wrapping == PXC_VAULT_AES_KW) return {0xa6, 0xa6, 0xa6, 0xa6, 0xa6, 0xa6, 0xa6, 0xa6};
  return {0xa6, 0x59, 0x59, 0xa6, 0, 0, static_cast<uint8_t>(size >> 8), static_cast<uint8_t>(size)};
}

bool isWrappable(pxc_vault_wrapping wrapping, size_t size) {
  return wrapping == PXC_VAULT_AES_KW ? size >= size_t{2} * kSemiblockSize && size % kSemiblockSize == 0
                                      : size >= 1;
}

Verdict fillKeyToWrap(const ItemContext& message, ByteView input, MutableBytes& item) {
  if (!isWrappable(message.request.wrapping, input.size()))
    return {PXC_ERROR_LENGTH, "KW wraps a multiple of 8 bytes from 16, and KWP any size from 1"};
  item = item.first(kSemiblockSize + roundUp(input.size(), kSemiblockSize));
  std::ranges::fill(item.last(kSemiblockSize), 0);
  std::ranges::copy(checkValue(message.request.wrapping, input.size()), item.begin());
  copySecret(&item[kSemiblockSize], input);
  return {};
}

Verdict fillWrappedKey(const ItemContext& message, ByteView input, MutableBytes& item) {
  if (input.empty() || input.size() % kSemiblockSize != 0 ||
      !isWrappable(message.request.wrapping, input.size() - kSemiblockSize))
    return kNotAuthentic;
  return fillBehindResult<0>(message, input, item);
}

// Every size that the last semiblock allows is tried, so that the time tells nothing of which check failed.
Verdict extractUnwrappedKey(const ItemContext& message, MutableBytes& item, Spare /*spare*/) {
  const pxc_vault_wrapping wrapping = message.request.wrapping;
  const MutableBytes key = item.subspan(kSemiblockSize);
  size_t size = 0;
  uint8_t padding = 0;
  for (size_t unused = 0; unused < (wrapping == PXC_VAULT_AES_KW ? 1 : kSemiblockSize); ++unused) {
    const size_t tried = key.size() - unused;
    const int difference =
        CRYPTO_memcmp(item.data(), checkValue(wrapping, tried).data(), kSemiblockSize) | padding;
    size |= tried & (0 - static_cast<size_t>(difference == 0));
    padding |= key[tried - 1];
  }
  item = key.first(size);
  return size != 0 ? Verdict{} : kNotAuthentic;
}

Verdict fillStanza(const ItemContext& message, ByteView input, MutableBytes& item) {
  if (input.size() != kFileKeyEntrySize) return kMalformedEntry;
  item = item.first(sizeof(FileKeyItem));
  std::ranges::copy(rawCurve25519Key(message.key.record.publicKey),
                    std::ranges::copy(input, item.begin()).out);
  return {};
}

}  // namespace

ItemCodec itemCodecOf(Operation operation) {
  switch (operation) {
    case Operation::SignRsa:
    case Operation::DecryptOaep:
    case Operation::DecryptPkcs1:
      return {fillRsa, extractRsa};
    case Operation::SignEcdsa:
      return {fillEcdsa, extractEcdsa};
    case Operation::EncryptCbc:
    case Operation::DecryptCbc:
      return {fillCbc, keepAll};
    case Operation::SignEd25519:
      return {fillBehindResult<kEd25519SignatureSize>, keepFirst<kEd25519SignatureSize>};
    case Operation::Mac:
      return {fillBehindResult<kHmacSize>, keepFirst<kHmacSize>};
    case Operation::Derive:
      return {fillPeer, extractSecret};
    case Operation::EncryptGcm:
    case Operation::DecryptGcm:
      return {fillGcm, extractGcm};
    case Operation::WrapKey:
      return {fillKeyToWrap, keepAll};
    case Operation::UnwrapKey:
      return {fillWrappedKey, extractUnwrappedKey};
    case Operation::RewrapFileKey:
      return {fillStanza, keepFirst<kFileKeyResultSize>};
    default:
      fail(PXC_ERROR_INTERNAL, "operation {} has no batches", static_cast<uint32_t>(operation));
  }
}

}  // namespace pxc::vault
