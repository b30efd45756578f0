// Between messages and the numbers that an engine works on. Any thread may call, and any argument but the
// sizes of `item` and `signature` may be as a client sent it. Only removeOaep() allocates.
//
// An RSA `item` is an engine's: binding.size / 4 bytes, of which the last key.modulus.size() are the number.
#pragma once

#include "vault/algorithms/algorithm.h"
#include "vault/protocol/hashes.h"
#include "vault/protocol/job.h"
#include "vault/protocol/ring.h"

namespace pxc::vault {

// Returned, not thrown, so that a client's bad messages cost no more than its good ones.
struct [[nodiscard]] Verdict {
  pxc_status status = PXC_OK;
  const char* reason = "";  // a literal
};

// Fills the item of an RsaSign or, with 64 bytes, of an EcdsaSign. The digest must lie elsewhere. A scheme or
// parameters that the key does not allow are PXC_ERROR_DENIED, and other mistakes PXC_ERROR_ARGUMENT.
Verdict encodeDigest(const PublicFacts& key, const pxc_vault_signing& signing, ByteView digest,
                     MutableBytes item);

// Of r and s, which must lie elsewhere. Returns the size.
size_t encodeEcdsaDer(std::span<const uint8_t, kEcdsaItemSize> raw,
                      std::span<uint8_t, kMaxEcdsaDerSize> signature);

constexpr Verdict kBadCiphertext{PXC_ERROR_PADDING, kDecryptionFailure};

// Fills the item of an RsaDecryptPkcs1, which has its trailer. It refuses an empty ciphertext, as OpenSSL
// does, and those that the next one refuses.
Verdict encodePkcs1Ciphertext(const PublicFacts& key, ByteView ciphertext, MutableBytes item);
// After the RsaDecryptPkcs1.
ByteView pkcs1MessageIn(ByteView item);

// Checks the key and the parameters as encodeDigest() does, and fills the item of an RsaDecrypt. A ciphertext
// that is too long or not below the modulus is kBadCiphertext.
Verdict encodeCiphertext(const PublicFacts& key, const pxc_vault_oaep& oaep, ByteView ciphertext,
                         MutableBytes item);
// After the RsaDecrypt, with what encodeCiphertext() accepted. Leaves the plaintext at the start of the item
// and returns its size. Every failure is none, takes the same time, and leaves the item zero.
std::optional<size_t> removeOaep(const PublicFacts& key, const pxc_vault_oaep& oaep, MutableBytes item);

}  // namespace pxc::vault
