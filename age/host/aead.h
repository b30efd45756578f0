// ChaCha20-Poly1305 with no associated data, as age uses it for chunks and for wrapped keys.
#pragma once

#include <openssl/evp.h>

#include "age/payload.h"
#include "base/owned.h"

namespace pxc::age {

// OpenSSL holds a copy of the key until this is destroyed, and then wipes it. One thread may use it at a
// time.
class Aead {
 public:
  explicit Aead(ByteView key);

  // Writes the ciphertext and then the tag at the start of `to`.
  void seal(const ChunkNonce& nonce, ByteView plaintext, MutableBytes to);
  // Writes the plaintext at the start of `to`. If the tag is wrong, it wipes that and returns false.
  bool open(const ChunkNonce& nonce, ByteView sealed, MutableBytes to);

 private:
  void crypt(const ChunkNonce& nonce, bool isSealing, ByteView from, MutableBytes to);
  bool finish();

  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context_;
};

}  // namespace pxc::age
