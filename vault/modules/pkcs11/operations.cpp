#include "vault/modules/pkcs11/operations.h"

#include <openssl/rsa.h>

#include <array>

#include "base/secret.h"
#include "vault/modules/pkcs11/mechanisms.h"
#include "vault/protocol/key_types.h"

namespace pxc::pkcs11 {
namespace {

struct Plaintext : NonCopyable {
  ~Plaintext() override { wipe(bytes); }
  std::array<uint8_t, PXC_VAULT_MAX_SIGNATURE> bytes{};
};

}  // namespace

Signing::Signing(const CK_MECHANISM& request, const pxc_vault_key_info& key)
    : key_(key.key),
      signing_(signingOf(request, key)),
      signatureSize_(vault::keyType(key.type).rawSignatureSize(key.bits)) {
  const pxc_vault_hash hash = findMechanism(request.mechanism).hash;
  if (hash != PXC_VAULT_NO_HASH) hasher_.emplace(nullptr, vault::knownHash(hash).name);
}

void Signing::update(ByteView part) {
  hasParts_ = true;
  if (hasher_) {
    hasher_->update(part);
  } else {
    require(part.size() <= PXC_VAULT_MAX_SIGNATURE - callersDigest_.size(), CKR_DATA_LEN_RANGE);
    append(callersDigest_, part);
  }
}

Bytes Signing::takeDigest() {
  if (hasher_) return hasher_->finish();
  const size_t size = callersDigest_.size();
  require(size > 0, CKR_DATA_LEN_RANGE);
  if (signing_.scheme == PXC_VAULT_ECDSA_RAW) {
    // ECDSA uses only as much of a digest as the curve's order is long.
    callersDigest_.resize(std::min<size_t>(size, kChunkSize));
  } else {
    require(signing_.scheme == PXC_VAULT_RSA_PKCS1 ? size + RSA_PKCS1_PADDING_SIZE <= signatureSize_
                                                   : size == vault::knownHash(signing_.hash).size,
            CKR_DATA_LEN_RANGE);
  }
  return std::move(callersDigest_);
}

bool Signing::finish(const plugin::Keyring& keyring, ByteView lastPart, Output<CK_BYTE> signature) {
  if (!signature.reportLength(signatureSize_)) return false;
  update(lastPart);
  keyring.sign(key_, signing_, takeDigest(), {signature.buffer, signatureSize_});
  return true;
}

Decryption::Decryption(const CK_MECHANISM& request, const pxc_vault_key_info& key)
    : key_(key.key), oaep_(oaepOf(request, key)), modulusSize_(divideUp(key.bits, 8)) {
  if (oaep_) label_.assign(oaep_->label, oaep_->label + oaep_->label_size);
}

bool Decryption::finish(const plugin::Keyring& keyring, ByteView ciphertext,
                        Output<CK_BYTE> plaintext) const {
  require(ciphertext.size() == modulusSize_, CKR_ENCRYPTED_DATA_LEN_RANGE);
  if (plaintext.buffer == nullptr) return plaintext.reportLength(modulusSize_);
  pxc_vault_oaep oaep = oaep_.value_or(pxc_vault_oaep{});
  oaep.label = label_.data();
  // A buffer that is too small must be answered with the exact length, which only decrypting tells.
  Plaintext whole;
  plaintext.put({whole.bytes.data(), oaep_ ? keyring.decrypt(key_, oaep, ciphertext, whole.bytes)
                                           : keyring.decryptPkcs1(key_, ciphertext, whole.bytes)});
  return true;
}

}  // namespace pxc::pkcs11
