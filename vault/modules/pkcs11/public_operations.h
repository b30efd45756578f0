// Verification and encryption, which need no secret and so run in the caller, on OpenSSL.
#pragma once

#include "vault/algorithms/openssl.h"
#include "vault/modules/pkcs11/operations.h"

namespace pxc::pkcs11 {

class Verification : public SignedMessage {
 public:
  static constexpr CK_ATTRIBUTE_TYPE kUse = CKA_VERIFY;

  Verification(const CK_MECHANISM& request, const vault::KeyDescription& key);

  // Throws unless the signature is right.
  void finish(ByteView lastPart, ByteView signature);

 private:
  vault::OpenSslKeyContext context_;
};

class Encryption {
 public:
  static constexpr CK_ATTRIBUTE_TYPE kUse = CKA_ENCRYPT;

  Encryption(const CK_MECHANISM& request, const vault::KeyDescription& key);

  bool finish(ByteView plaintext, Output<CK_BYTE> ciphertext) const;

 private:
  vault::OpenSslKeyContext context_;
  size_t modulusSize_;
  size_t paddingSize_;
};

}  // namespace pxc::pkcs11
