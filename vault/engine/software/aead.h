// ChaCha20-Poly1305 (RFC 8439), or another cipher with its sizes of nonce and tag.
#pragma once

#include <openssl/evp.h>

#include "base/bytes.h"

namespace pxc::vault {

constexpr size_t kAeadNonceSize = 12;
constexpr size_t kAeadTagSize = 16;

struct Aead {
  ByteView key;
  ByteView nonce;
  ByteView associated;
  const EVP_CIPHER* cipher = EVP_chacha20_poly1305();

  void encrypt(ByteView plaintext, MutableBytes ciphertext, MutableBytes tag) const;
  // Returns false, and zeroes the plaintext, if the tag is wrong.
  bool decrypt(ByteView ciphertext, ByteView tag, MutableBytes plaintext) const;
};

}  // namespace pxc::vault
