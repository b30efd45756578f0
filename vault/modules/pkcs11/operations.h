// A signature or a decryption, from its C_...Init to its result.
#pragma once

#include "vault/modules/common/hashes.h"
#include "vault/modules/common/keyring.h"
#include "vault/modules/pkcs11/cryptoki.h"

namespace pxc::pkcs11 {

class Signing {
 public:
  Signing(const CK_MECHANISM& request, const pxc_vault_key_info& key);

  void update(ByteView part);
  bool hasParts() const { return hasParts_; }
  // Returns false if the caller asked only for the length. Then, and if the buffer is too small, the state is
  // unchanged.
  bool finish(const plugin::Keyring& keyring, ByteView lastPart, Output<CK_BYTE> signature);

 private:
  Bytes takeDigest();

  pxc_vault_key key_;
  pxc_vault_signing signing_;
  size_t signatureSize_;
  std::optional<plugin::Hasher> hasher_;
  Bytes callersDigest_;  // if there is no hasher
  bool hasParts_ = false;
};

class Decryption {
 public:
  Decryption(const CK_MECHANISM& request, const pxc_vault_key_info& key);

  // The result means the same as Signing::finish()'s.
  bool finish(const plugin::Keyring& keyring, ByteView ciphertext, Output<CK_BYTE> plaintext) const;

 private:
  pxc_vault_key key_;
  std::optional<pxc_vault_oaep> oaep_;  // none for PKCS#1 v1.5
  Bytes label_;
  size_t modulusSize_;
};

}  // namespace pxc::pkcs11
