// Checks a signature with OpenSSL's default provider.
#pragma once

#include <openssl/pem.h>

#include "tests/vault/modules/vault_with_keys.h"

namespace pxc::test {

using KeyHandle = Owned<EVP_PKEY, EVP_PKEY_free>;
using DigestContext = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;
using MemoryInput = Owned<BIO, BIO_free>;

inline MemoryInput inputOf(ByteView bytes) {
  return MemoryInput(BIO_new_mem_buf(bytes.data(), static_cast<int>(bytes.size())));
}

// A PKCS#1 v1.5 or ECDSA signature with SHA-256. It is thread-safe.
inline bool verifies(ByteView publicKeyInPem, ByteView message, ByteView signature) {
  const KeyHandle key(PEM_read_bio_PUBKEY(inputOf(publicKeyInPem).get(), nullptr, nullptr, nullptr));
  const DigestContext context(EVP_MD_CTX_new());
  return key && EVP_DigestVerifyInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
         EVP_DigestVerify(context.get(), signature.data(), signature.size(), message.data(),
                          message.size()) == 1;
}

}  // namespace pxc::test
