#include "vault/modules/pkcs11/operations.h"

#include <openssl/rsa.h>

#include "vault/modules/pkcs11/mechanisms.h"
#include "vault/protocol/key_types.h"

namespace pxc::pkcs11 {
namespace {

const vault::KnownHash& digestOf(const CK_MECHANISM& request) {
  const Mechanism& mechanism = findMechanism(request.mechanism);
  require(mechanism.scheme == Scheme::Digest, CKR_MECHANISM_INVALID);
  requireNoParameters(request);
  return vault::knownHash(mechanism.hash);
}

}  // namespace

SignedMessage::SignedMessage(const CK_MECHANISM& request, const vault::KeyDescription& key)
    : key_(key.id),
      isMac_(key.type == PXC_VAULT_HMAC_SHA256),
      signing_(isMac_ ? pxc_vault_signing{} : signingOf(request, key)),
      signatureSize_(isMac_ ? kHmacSize : vault::keyType(key.type).rawSignatureSize(key.bits)) {
  if (isMac_) requireNoParameters(request);
  const pxc_vault_hash hash = findMechanism(request.mechanism).hash;
  if (hash != PXC_VAULT_NO_HASH) hasher_.emplace(nullptr, vault::knownHash(hash).name);
}

void SignedMessage::update(ByteView part) {
  if (hasher_) {
    hasher_->update(part);
  } else {
    const size_t limit = takesMessage() ? PXC_VAULT_MAX_MESSAGE : PXC_VAULT_MAX_SIGNATURE;
    require(part.size() <= limit - callersDigest_.size(), CKR_DATA_LEN_RANGE);
    append(callersDigest_, part);
  }
}

Bytes SignedMessage::takeDigest() {
  if (hasher_) return hasher_->finish();
  if (takesMessage()) return std::move(callersDigest_);
  const size_t size = callersDigest_.size();
  require(size > 0, CKR_DATA_LEN_RANGE);
  if (signing_.scheme == PXC_VAULT_ECDSA_RAW) {
    // ECDSA uses only as much of a digest as the curve's order is long.
    callersDigest_.resize(std::min<size_t>(size, signatureSize_ / 2));
  } else {
    require(signing_.scheme == PXC_VAULT_RSA_PKCS1 ? size + RSA_PKCS1_PADDING_SIZE <= signatureSize_
                                                   : size == vault::knownHash(signing_.hash).size,
            CKR_DATA_LEN_RANGE);
  }
  return std::move(callersDigest_);
}

void SignedMessage::signInVault(const plugin::Keyring& keyring, MutableBytes signature) {
  keyring.run(isMac_ ? vault::Call{vault::Operation::Mac} : vault::signingCall(signing_), key_, takeDigest(),
              signature);
}

bool Signing::finish(const plugin::Keyring& keyring, ByteView lastPart, Output<CK_BYTE> signature) {
  if (!signature.reportLength(signatureSize())) return false;
  update(lastPart);
  signInVault(keyring, {signature.buffer, signatureSize()});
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
