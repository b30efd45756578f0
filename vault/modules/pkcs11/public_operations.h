// Verification and RSA's encryption, which need no secret and so run in the caller, on OpenSSL. Only a MAC is
// verified by the vault.
#pragma once

#include "vault/algorithms/openssl.h"
#include "vault/modules/pkcs11/operations.h"

namespace pxc::pkcs11 {

class Verification : public SignedMessage {
 public:
  static constexpr CK_ATTRIBUTE_TYPE kUse = CKA_VERIFY;

  Verification(const CK_MECHANISM& request, const vault::KeyDescription& key);

  // Throws unless the signature is right.
  void finish(const plugin::Keyring& keyring, ByteView lastPart, ByteView signature);

 private:
  bool isRight(const plugin::Keyring& keyring, ByteView signature);

  vault::OpenSslKey edwardsKey_;
  vault::OpenSslKeyContext context_;  // for RSA and ECDSA
};

class RsaEncryption {
 public:
  RsaEncryption(const CK_MECHANISM& request, const vault::KeyDescription& key);

  bool takes(size_t size) const {
    return paddingSize_ <= modulusSize_ && size <= modulusSize_ - paddingSize_;
  }
  // The ciphertext has the modulus's size.
  void encrypt(ByteView plaintext, MutableBytes ciphertext) const;

 private:
  vault::OpenSslKeyContext context_;
  size_t modulusSize_;
  size_t paddingSize_;
};

}  // namespace pxc::pkcs11
