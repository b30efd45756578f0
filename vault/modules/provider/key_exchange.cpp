// ECDH and X25519. The delegate checks and keeps the peer's key.
#include <openssl/core_names.h>

#include <array>

#include "base/secret.h"
#include "vault/modules/common/check.h"
#include "vault/modules/provider/operation.h"

namespace pxc::provider {
namespace {

int setPeer(void* context, void* peer) {
  // OpenSSL has already validated it, if the caller wanted that.
  return EVP_PKEY_derive_set_peer_ex(static_cast<Operation*>(context)->delegate(),
                                     static_cast<Key*>(peer)->onHost.get(), 0);
}

// OpenSSL gives a point uncompressed here, however it came.
Bytes peerOf(const Operation& operation) {
  const EVP_PKEY* peer = EVP_PKEY_CTX_get0_peerkey(operation.delegate());
  if (peer == nullptr)
    fail(PXC_ERROR_STATE, "the key exchange has no peer; call EVP_PKEY_derive_set_peer first");
  Bytes encoded(PXC_VAULT_MAX_PUBLIC_KEY);
  size_t size = 0;
  plugin::requireOpenSsl(EVP_PKEY_get_octet_string_param(peer, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY,
                                                         encoded.data(), encoded.size(), &size) == 1,
                         "read the peer's key");
  encoded.resize(size);
  return encoded;
}

int deriveSecret(void* context, uint8_t* output, size_t* size, size_t capacity) {
  return Operation::with(context, [&](const Operation& operation) {
    *size = capacity;
    const std::optional<pxc_vault_key> key = operation.inVault();
    if (!key) return EVP_PKEY_derive(operation.delegate(), output, size);
    const bool isEc = operation.keyKind() != KeyKind::X25519;
    const bool hasKdf = isEc && !operation.text(OSSL_EXCHANGE_PARAM_KDF_TYPE).empty();
    const size_t secretSize = divideUp(operation.keyBits(), 8);
    *size = hasKdf ? operation.number(OSSL_EXCHANGE_PARAM_KDF_OUTLEN) : secretSize;
    if (output == nullptr) return 1;
    // OpenSSL's own ECDH cuts a raw secret to fit.
    if (isEc && !hasKdf) *size = std::min(*size, capacity);
    if (capacity < *size)
      fail(PXC_ERROR_LIMIT, "the buffer is too small for the shared secret's {} bytes", *size);
    Secret secret(secretSize);
    operation.provider().run({vault::Operation::Derive}, *key, peerOf(operation), secret.bytes());
    if (hasKdf) {
      plugin::deriveX963(operation.provider().library(), operation.text(OSSL_EXCHANGE_PARAM_KDF_DIGEST),
                         secret.view(), operation.bytes(OSSL_EXCHANGE_PARAM_KDF_UKM), {output, *size});
    } else {
      copySecret(output, secret.view().first(*size));
    }
    return 1;
  });
}

}  // namespace

const OSSL_ALGORITHM* keyExchanges() {
  static const std::array kFunctions = {
      PXC_DISPATCH(KEYEXCH_NEWCTX, keyexch_newctx, newOperation),
      PXC_DISPATCH(KEYEXCH_DUPCTX, keyexch_dupctx, copyOperation),
      PXC_DISPATCH(KEYEXCH_FREECTX, keyexch_freectx, freeOperation),
      PXC_DISPATCH(KEYEXCH_INIT, keyexch_init, startOperation<EVP_PKEY_derive_init_ex>),
      PXC_DISPATCH(KEYEXCH_SET_PEER, keyexch_set_peer, setPeer),
      PXC_DISPATCH(KEYEXCH_DERIVE, keyexch_derive, deriveSecret),
      PXC_DISPATCH(KEYEXCH_GET_CTX_PARAMS, keyexch_get_ctx_params, getParameters),
      PXC_DISPATCH(KEYEXCH_GETTABLE_CTX_PARAMS, keyexch_gettable_ctx_params, listGettable),
      PXC_DISPATCH(KEYEXCH_SET_CTX_PARAMS, keyexch_set_ctx_params, setParameters),
      PXC_DISPATCH(KEYEXCH_SETTABLE_CTX_PARAMS, keyexch_settable_ctx_params, listSettable),
      OSSL_DISPATCH{}};
  static const std::array<OSSL_ALGORITHM, 2> kAlgorithms = {
      {{kOperationName, "provider=pixelcrypt", kFunctions.data(),
        "ECDH and X25519 in the pixelcrypt vault"}}};
  return kAlgorithms.data();
}

}  // namespace pxc::provider
