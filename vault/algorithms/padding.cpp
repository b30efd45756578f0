#include "vault/algorithms/padding.h"

#include <openssl/err.h>
#include <openssl/rsa.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/host_crypto.h"
#include "base/secret.h"
#include "vault/algorithms/hash.h"

namespace pxc::vault {
namespace {

constexpr Verdict kNoSuchHash{PXC_ERROR_ARGUMENT, "the hash must be SHA-1, or one of SHA-224 to SHA-512"};

template <typename Parameters>
const PaddingHash* maskHashOf(const Parameters& parameters) {
  const uint32_t chosen = rawValueOf(parameters.mgf1_hash);
  return paddingHash(chosen != PXC_VAULT_NO_HASH ? chosen : rawValueOf(parameters.hash));
}

// The salt is valid until the thread's next call. Asking OpenSSL for each salt would cost more than the
// padding does.
ByteView freshSalt(size_t size) {
  thread_local std::array<uint8_t, 8 * kKiB> pool;
  thread_local size_t left = 0;
  if (left < size) {
    fillRandom(pool);
    left = pool.size();
  }
  left -= size;
  return ByteView(pool).subspan(left, size);
}

void applyMgf1(const PaddingHash& hash, ByteView seed, MutableBytes text) {
  std::array<uint8_t, kMaxDigestSize> mask;
  // No modulus needs 256 blocks.
  for (std::array<uint8_t, 4> counter{}; !text.empty(); ++counter.back()) {
    hash.digest({seed, counter}, mask.data());
    const size_t size = std::min(hash.size, text.size());
    std::transform(text.data(), text.data() + size, mask.data(), text.data(), std::bit_xor<uint8_t>());
    text = text.subspan(size);
  }
}

// The number must be all zeros on entry.
Verdict padPkcs1(const PaddingHash* hash, ByteView digest, MutableBytes number) {
  const ByteView prefix = hash != nullptr ? ByteView(hash->digestInfoPrefix) : ByteView();
  const size_t size = prefix.size() + digest.size();
  if (size + RSA_PKCS1_PADDING_SIZE > number.size()) {
    return {PXC_ERROR_ARGUMENT, "the input is too long for this RSA key; sign a digest of it"};
  }
  number[1] = 1;
  std::ranges::fill(number.subspan(2, number.size() - size - 3), 0xff);
  std::ranges::copy(prefix, number.last(size).begin());
  std::ranges::copy(digest, number.last(digest.size()).begin());
  return {};
}

// EMSA-PSS encoding (RFC 8017, section 9.1.1). The item must be all zeros on entry.
Verdict padPss(const KeyProperties& key, const pxc_vault_signing& signing, const PaddingHash* hash,
               ByteView digest, MutableBytes item) {
  const PaddingHash* maskHash = maskHashOf(signing);
  if (hash == nullptr || maskHash == nullptr) return kNoSuchHash;
  const uint32_t bits = key.bits - 1;
  const MutableBytes encoded = item.last(divideUp(bits, 8));
  const MutableBytes block = encoded.first(encoded.size() - hash->size - 1);
  const MutableBytes seed = encoded.subspan(block.size(), hash->size);

  size_t saltSize = static_cast<uint32_t>(signing.salt_size);
  if (signing.salt_size == PXC_VAULT_SALT_AS_HASH) saltSize = hash->size;
  if (signing.salt_size == PXC_VAULT_SALT_LONGEST) saltSize = block.size() - 1;
  if (saltSize >= block.size())
    return {PXC_ERROR_ARGUMENT, "a salt of that size does not fit this key and hash"};
  if (key.pss &&
      (key.pss->hash != hash->id || key.pss->mgf1Hash != maskHash->id || saltSize < key.pss->minSaltSize)) {
    return {PXC_ERROR_DENIED,
            "this RSA-PSS key allows only the hashes and salt sizes that its public key names"};
  }

  const ByteView salt = freshSalt(saltSize);
  constexpr std::array<uint8_t, 8> kZeros{};
  hash->digest({kZeros, digest, salt}, seed.data());
  block[block.size() - saltSize - 1] = 1;
  std::ranges::copy(salt, block.last(saltSize).begin());
  applyMgf1(*maskHash, seed, block);
  block[0] &= static_cast<uint8_t>(0xff >> (8 * encoded.size() - bits));
  encoded.back() = 0xbc;
  return {};
}

// FIPS 186 takes a long digest's first bits, as many as the order has.
Verdict placeEcdsaDigest(ByteView digest, MutableBytes item) {
  if (digest.empty() || digest.size() > kMaxDigestSize) {
    return {PXC_ERROR_ARGUMENT, "ECDSA signs a digest of 1 to 64 bytes"};
  }
  const size_t size = std::min<size_t>(digest.size(), item.size() / 2);
  std::ranges::copy(digest.first(size), item.first(item.size() / 2).last(size).begin());
  return {};
}

Verdict placeCiphertext(const KeyProperties& key, ByteView ciphertext, MutableBytes number) {
  if (ciphertext.size() > key.modulus.size() ||
      (ciphertext.size() == key.modulus.size() &&
       !std::ranges::lexicographical_compare(ciphertext, key.modulus))) {
    return kBadCiphertext;
  }
  std::ranges::fill(number.first(number.size() - ciphertext.size()), 0);
  std::ranges::copy(ciphertext, number.last(ciphertext.size()).begin());
  return {};
}

uint8_t* appendDerInteger(uint8_t* to, ByteView number) {
  while (number.size() > 1 && number[0] == 0) number = number.subspan(1);
  const size_t signBytes = number[0] >> 7;
  *to++ = V_ASN1_INTEGER;
  *to++ = static_cast<uint8_t>(signBytes + number.size());
  *to = 0;
  return std::ranges::copy(number, to + signBytes).out;
}

}  // namespace

Verdict encodeDigest(const KeyProperties& key, const pxc_vault_signing& signing, ByteView digest,
                     MutableBytes item) {
  const PaddingHash* hash = paddingHash(rawValueOf(signing.hash));
  if (hash == nullptr && rawValueOf(signing.hash) != PXC_VAULT_NO_HASH) return kNoSuchHash;
  if (hash != nullptr && digest.size() != hash->size) {
    return {PXC_ERROR_ARGUMENT, "the input is not as long as that hash's digests; sign a digest"};
  }
  std::ranges::fill(item, 0);
  switch (rawValueOf(signing.scheme)) {
    case PXC_VAULT_RSA_PKCS1:
      if (key.type != PXC_VAULT_RSA) return {PXC_ERROR_DENIED, "only a plain RSA key signs with PKCS#1 v1.5"};
      return padPkcs1(hash, digest, item.last(key.modulus.size()));
    case PXC_VAULT_RSA_PSS_SIGNATURE:
      if (key.modulus.empty()) return {PXC_ERROR_DENIED, "only an RSA key signs with PSS"};
      return padPss(key, signing, hash, digest, item);
    case PXC_VAULT_ECDSA_DER:
    case PXC_VAULT_ECDSA_RAW:
      if (key.type != PXC_VAULT_P256 && key.type != PXC_VAULT_P384)
        return {PXC_ERROR_DENIED, "only a P-256 or P-384 key signs with ECDSA"};
      return placeEcdsaDigest(digest, item);
    default:
      return {PXC_ERROR_ARGUMENT, "the scheme must be PKCS#1 v1.5, PSS or ECDSA"};
  }
}

size_t encodeEcdsaDer(ByteView raw, std::span<uint8_t, kMaxEcdsaDerSize> signature) {
  const size_t half = raw.size() / 2;
  const uint8_t* end = appendDerInteger(appendDerInteger(&signature[2], raw.first(half)), raw.last(half));
  const size_t size = end - signature.data();
  signature[0] = V_ASN1_SEQUENCE | V_ASN1_CONSTRUCTED;
  signature[1] = static_cast<uint8_t>(size - 2);
  return size;
}

Verdict encodeCiphertext(const KeyProperties& key, const pxc_vault_oaep& oaep, ByteView ciphertext,
                         MutableBytes item) {
  if (key.type != PXC_VAULT_RSA) return {PXC_ERROR_DENIED, "only a plain RSA key decrypts with OAEP"};
  const PaddingHash* hash = paddingHash(rawValueOf(oaep.hash));
  if (hash == nullptr || maskHashOf(oaep) == nullptr) return kNoSuchHash;
  if (oaep.label_size > kMaxLabelSize) return {PXC_ERROR_ARGUMENT, "an OAEP label has up to 1,024 bytes"};
  if (key.modulus.size() < 2 * hash->size + 2) {
    return {PXC_ERROR_ARGUMENT, "this key is too short for OAEP with that hash"};
  }
  return placeCiphertext(key, ciphertext, item);
}

Verdict encodePkcs1Ciphertext(const KeyProperties& key, ByteView ciphertext, MutableBytes item) {
  if (key.type != PXC_VAULT_RSA) return {PXC_ERROR_DENIED, "only a plain RSA key decrypts with PKCS#1 v1.5"};
  if (ciphertext.empty()) return kBadCiphertext;
  const Pkcs1Trailer trailer{static_cast<uint32_t>(key.modulus.size())};
  std::memcpy(item.last(sizeof trailer).data(), &trailer, sizeof trailer);
  return placeCiphertext(key, ciphertext, item.first(item.size() - sizeof trailer));
}

ByteView pkcs1MessageIn(ByteView item) {
  Pkcs1Trailer trailer{};
  std::memcpy(&trailer, item.last(sizeof trailer).data(), sizeof trailer);
  const ByteView number = item.first(item.size() - sizeof trailer);
  return number.last(std::min<size_t>(trailer.size, number.size()));
}

std::optional<size_t> removeOaep(const KeyProperties& key, const pxc_vault_oaep& oaep, MutableBytes item) {
  std::array<uint8_t, PXC_VAULT_MAX_SIGNATURE> plaintext{};
  const auto modulusSize = static_cast<int>(key.modulus.size());
  // Nothing newer in OpenSSL removes the padding without also holding the private key.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  const int size = RSA_padding_check_PKCS1_OAEP_mgf1(
      plaintext.data(), modulusSize, item.last(modulusSize).data(), modulusSize, modulusSize, oaep.label,
      static_cast<int>(oaep.label_size), paddingHash(oaep.hash)->method, maskHashOf(oaep)->method);
#pragma GCC diagnostic pop
  ERR_clear_error();
  wipe(item);
  if (size < 0) return std::nullopt;
  std::copy_n(plaintext.begin(), size, item.begin());
  wipe(plaintext);
  return size;
}

}  // namespace pxc::vault
