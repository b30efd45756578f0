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

const vault::KnownHash& digestOf(const CK_MECHANISM& request) {
  const Mechanism& mechanism = findMechanism(request.mechanism);
  require(mechanism.scheme == Scheme::Digest, CKR_MECHANISM_INVALID);
  require(request.ulParameterLen == 0, CKR_MECHANISM_PARAM_INVALID);
  return vault::knownHash(mechanism.hash);
}

}  // namespace

SignedMessage::SignedMessage(const CK_MECHANISM& request, const vault::KeyDescription& key)
    : signing_(signingOf(request, key)), signatureSize_(vault::keyType(key.type).rawSignatureSize(key.bits)) {
  const pxc_vault_hash hash = findMechanism(request.mechanism).hash;
  if (hash != PXC_VAULT_NO_HASH) hasher_.emplace(nullptr, vault::knownHash(hash).name);
}

void SignedMessage::update(ByteView part) {
  if (hasher_) {
    hasher_->update(part);
  } else {
    require(part.size() <= PXC_VAULT_MAX_SIGNATURE - callersDigest_.size(), CKR_DATA_LEN_RANGE);
    append(callersDigest_, part);
  }
}

Bytes SignedMessage::takeDigest() {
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
  if (!signature.reportLength(signatureSize())) return false;
  update(lastPart);
  keyring.run(vault::signingCall(signing()), key_, takeDigest(), {signature.buffer, signatureSize()});
  return true;
}

Decryption::Decryption(const CK_MECHANISM& request, const vault::KeyDescription& key)
    : key_(key.id), modulusSize_(divideUp(key.bits, 8)) {
  if (const std::optional<pxc_vault_oaep> oaep = oaepOf(request)) call_ = vault::oaepCall(*oaep);
}

bool Decryption::finish(const plugin::Keyring& keyring, ByteView ciphertext,
                        Output<CK_BYTE> plaintext) const {
  require(ciphertext.size() == modulusSize_, CKR_ENCRYPTED_DATA_LEN_RANGE);
  if (plaintext.buffer == nullptr) return plaintext.reportLength(modulusSize_);
  // A buffer that is too small must be answered with the exact length, which only decrypting tells.
  Plaintext whole;
  plaintext.put({whole.bytes.data(), keyring.run(call_, key_, ciphertext, whole.bytes)});
  return true;
}

Digesting::Digesting(const CK_MECHANISM& request) : hash_(digestOf(request)), hasher_(nullptr, hash_.name) {}

bool Digesting::finish(ByteView lastPart, Output<CK_BYTE> digest) {
  if (!digest.reportLength(hash_.size)) return false;
  update(lastPart);
  digest.put(hasher_.finish());
  return true;
}

}  // namespace pxc::pkcs11
