// An encryption or a decryption, which wrapping and unwrapping a key are too.
#pragma once

#include "base/secret.h"
#include "vault/modules/pkcs11/public_operations.h"

namespace pxc::pkcs11 {

// Bytes that may be a plaintext.
struct WipedBytes {
  explicit WipedBytes(size_t size = 0) : bytes(size) {}
  WipedBytes(WipedBytes&&) = default;
  WipedBytes& operator=(WipedBytes&&) = delete;
  ~WipedBytes() { wipe(bytes); }

  void append(ByteView part);

  Bytes bytes;
};

// No mechanism gives any output before it has all of its input.
class Ciphering : public Feeding {
 public:
  Ciphering(const CK_MECHANISM& request, const vault::KeyDescription& key, bool isEncrypting);

  void update(ByteView part);
  // Returns false if the caller asked only for the length. Then, and if the buffer is too small, the state is
  // unchanged.
  bool finish(const plugin::Keyring& keyring, ByteView lastPart, Output<CK_BYTE> output) const;
  WipedBytes transform(const plugin::Keyring& keyring, ByteView input) const;

 private:
  CK_RV lengthRefusal() const { return isEncrypting_ ? CKR_DATA_LEN_RANGE : CKR_ENCRYPTED_DATA_LEN_RANGE; }
  // Throws for an input that the mechanism does not take.
  size_t maxOutputFor(size_t inputSize) const;

  bool isEncrypting_;
  CK_MECHANISM_TYPE mechanism_;
  pxc_vault_key key_;
  size_t modulusSize_;
  std::optional<RsaEncryption> onHost_;
  vault::Call call_{vault::Operation::DecryptPkcs1};
  Bytes nonce_;
  Bytes associated_;
  WipedBytes parts_;
};

struct Encryption : Ciphering {
  static constexpr CK_ATTRIBUTE_TYPE kUse = CKA_ENCRYPT;
  Encryption(const CK_MECHANISM& request, const vault::KeyDescription& key) : Ciphering(request, key, true) {}
};

struct Decryption : Ciphering {
  static constexpr CK_ATTRIBUTE_TYPE kUse = CKA_DECRYPT;
  Decryption(const CK_MECHANISM& request, const vault::KeyDescription& key)
      : Ciphering(request, key, false) {}
};

}  // namespace pxc::pkcs11
