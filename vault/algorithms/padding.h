// Converts between messages and the numbers that an engine works on. The functions are thread-safe, and any
// argument but the sizes of `item` and `signature` may be unchecked input from a client. Only removeOaep()
// allocates.
//
// An RSA `item` is an engine's: binding.size / 4 bytes, of which the last key.modulus.size() are the number.
#pragma once

#include "vault/algorithms/algorithm.h"
#include "vault/protocol/hashes.h"
#include "vault/protocol/job.h"
#include "vault/protocol/ring.h"

namespace pxc::vault {

// A failure is returned, not thrown, so that a client's bad messages cost no more than its good ones.
struct [[nodiscard]] Verdict {
  pxc_status status = PXC_OK;
  const char* reason = "";  // a literal
};

// Fills the item of an RsaSign or an EcdsaSign. The digest must not overlap the item. A
// scheme or parameters that the key does not allow are PXC_ERROR_DENIED, and other mistakes
// PXC_ERROR_ARGUMENT.
Verdict encodeDigest(const KeyProperties& key, const pxc_vault_signing& signing, ByteView digest,
                     MutableBytes item);

// Encodes r and s as DER, and returns the size. The two buffers must not overlap.
size_t encodeEcdsaDer(ByteView raw, std::span<uint8_t, kMaxEcdsaDerSize> signature);

constexpr Verdict kBadCiphertext{PXC_ERROR_PADDING, kDecryptionFailure};

// Fills the item of an RsaDecryptPkcs1, including its trailer. It refuses an empty ciphertext, as OpenSSL
// does, and any that encodeCiphertext() refuses.
Verdict encodePkcs1Ciphertext(const KeyProperties& key, ByteView ciphertext, MutableBytes item);
// Returns the message in the item of a finished RsaDecryptPkcs1.
ByteView pkcs1MessageIn(ByteView item);

// Checks the key and the parameters as encodeDigest() does, and fills the item of an RsaDecrypt. A ciphertext
// that is too long or not below the modulus is kBadCiphertext.
Verdict encodeCiphertext(const KeyProperties& key, const pxc_vault_oaep& oaep, ByteView ciphertext,
                         MutableBytes item);
// Decodes the item of a finished RsaDecrypt, with the arguments that encodeCiphertext() accepted. Leaves the
// plaintext at the start of the item and returns its size. Every failure returns nothing, takes the same
// time, and zeroes the item.
std::optional<size_t> removeOaep(const KeyProperties& key, const pxc_vault_oaep& oaep, MutableBytes item);

}  // namespace pxc::vault
