#include "vault/modules/pkcs11/ciphers.h"

#include "vault/modules/pkcs11/mechanisms.h"

namespace pxc::pkcs11 {

void WipedBytes::append(ByteView part) {
  // Growing in place would leave the old bytes on the heap.
  if (bytes.capacity() - bytes.size() < part.size()) {
    WipedBytes old(0);
    old.bytes.reserve(2 * bytes.size() + part.size());
    old.bytes.assign(bytes.begin(), bytes.end());
    old.bytes.swap(bytes);
  }
  pxc::append(bytes, part);
}

Ciphering::Ciphering(const CK_MECHANISM& request, const vault::KeyDescription& key, bool isEncrypting)
    : isEncrypting_(isEncrypting),
      mechanism_(request.mechanism),
      key_(key.id),
      modulusSize_(divideUp(key.bits, 8)) {
  using vault::Operation;
  const Scheme scheme = findMechanism(mechanism_).scheme;
  if (scheme == Scheme::Gcm) {
    const GcmParameters gcm = gcmOf(request);
    append(nonce_, gcm.nonce);
    append(associated_, gcm.associated);
    call_ = {isEncrypting ? Operation::EncryptGcm : Operation::DecryptGcm};
  } else if (scheme == Scheme::KeyWrap) {
    requireNoParameters(request);
    call_ = vault::wrappingCall(isEncrypting ? Operation::WrapKey : Operation::UnwrapKey,
                                mechanism_ == CKM_AES_KEY_WRAP ? PXC_VAULT_AES_KW : PXC_VAULT_AES_KWP);
  } else if (isEncrypting) {
    onHost_.emplace(request, key);
  } else if (const std::optional<pxc_vault_oaep> oaep = oaepOf(request)) {
    call_ = vault::oaepCall(*oaep);
  }
}

void Ciphering::update(ByteView part) {
  require(part.size() <= PXC_VAULT_MAX_MESSAGE + PXC_VAULT_GCM_TAG_SIZE - parts_.bytes.size(),
          lengthRefusal());
  parts_.append(part);
}

size_t Ciphering::maxOutputFor(size_t inputSize) const {
  const Scheme scheme = findMechanism(mechanism_).scheme;
  if (scheme != Scheme::Gcm && scheme != Scheme::KeyWrap) {
    require(onHost_ ? onHost_->takes(inputSize) : inputSize == modulusSize_, lengthRefusal());
    return modulusSize_;
  }
  const size_t overhead = scheme == Scheme::Gcm ? PXC_VAULT_GCM_TAG_SIZE : kSemiblockSize;
  require(isEncrypting_ || inputSize >= overhead, lengthRefusal());
  size_t textSize = isEncrypting_ ? inputSize : inputSize - overhead;
  if (scheme == Scheme::Gcm) {
    require(textSize <= PXC_VAULT_MAX_MESSAGE - associated_.size(), lengthRefusal());
  } else {
    const bool pads = mechanism_ != CKM_AES_KEY_WRAP;
    require(textSize >= (pads ? 1 : 2 * kSemiblockSize) && textSize <= PXC_VAULT_MAX_KEY_TO_WRAP &&
                ((pads && isEncrypting_) || textSize % kSemiblockSize == 0),
            lengthRefusal());
    textSize = roundUp(textSize, kSemiblockSize);
  }
  return isEncrypting_ ? textSize + overhead : textSize;
}

WipedBytes Ciphering::transform(const plugin::Keyring& keyring, ByteView input) const {
  WipedBytes output(maxOutputFor(input.size()));
  if (onHost_) {
    onHost_->encrypt(input, output.bytes);
    return output;
  }
  const pxc_vault_bytes associated{associated_.data(), associated_.size()};
  pxc_vault_message message{key_,
                            input.data(),
                            input.size(),
                            output.bytes.data(),
                            output.bytes.size(),
                            const_cast<uint8_t*>(nonce_.data())};
  runBatch(keyring.client(), call_, {&message, 1}, &associated);
  output.bytes.resize(message.output_size);
  return output;
}

bool Ciphering::finish(const plugin::Keyring& keyring, ByteView lastPart, Output<CK_BYTE> output) const {
  const ByteView input = parts_.bytes.empty() ? lastPart : parts_.bytes;
  if (output.buffer == nullptr) return output.reportLength(maxOutputFor(input.size()));
  // A buffer that is too small must be answered with the exact length, which only decrypting tells.
  output.put(transform(keyring, input).bytes);
  return true;
}

}  // namespace pxc::pkcs11
