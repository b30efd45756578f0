// A signature or a digest, from its C_...Init to its result.
#pragma once

#include "vault/modules/common/hashes.h"
#include "vault/modules/common/keyring.h"
#include "vault/modules/pkcs11/cryptoki.h"
#include "vault/protocol/descriptions.h"

namespace pxc::pkcs11 {

// A message comes whole or in parts, and the first call decides which.
class Feeding {
 public:
  enum class Manner { Whole, InParts };

  void feed(Manner manner) {
    require(std::exchange(manner_, manner).value_or(manner) == manner, CKR_OPERATION_ACTIVE);
  }

 private:
  std::optional<Manner> manner_;
};

// The message of a signature or a MAC that is being made or verified.
class SignedMessage : public Feeding {
 public:
  SignedMessage(const CK_MECHANISM& request, const vault::KeyDescription& key);

  void update(ByteView part);

 protected:
  // For Ed25519 and HMAC, this is the message itself.
  Bytes takeDigest();
  void signInVault(const plugin::Keyring& keyring, MutableBytes signature);
  bool isMac() const { return isMac_; }
  const pxc_vault_signing& signing() const { return signing_; }
  size_t signatureSize() const { return signatureSize_; }

 private:
  bool takesMessage() const { return isMac_ || signing_.scheme == PXC_VAULT_EDDSA; }

  pxc_vault_key key_;
  bool isMac_;
  pxc_vault_signing signing_;
  size_t signatureSize_;
  std::optional<plugin::Hasher> hasher_;
  Bytes callersDigest_;  // if there is no hasher
};

class Signing : public SignedMessage {
 public:
  static constexpr CK_ATTRIBUTE_TYPE kUse = CKA_SIGN;

  using SignedMessage::SignedMessage;

  // Returns false if the caller asked only for the length. Then, and if the buffer is too small, the state is
  // unchanged. The other operations do likewise.
  bool finish(const plugin::Keyring& keyring, ByteView lastPart, Output<CK_BYTE> signature);
};

class Digesting : public Feeding {
 public:
  explicit Digesting(const CK_MECHANISM& request);

  void update(ByteView part) { hasher_.update(part); }
  bool finish(ByteView lastPart, Output<CK_BYTE> digest);

 private:
  const vault::KnownHash& hash_;
  plugin::Hasher hasher_;
};

}  // namespace pxc::pkcs11
