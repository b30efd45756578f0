// RSA decryption.
#include <openssl/core_names.h>
#include <openssl/rsa.h>

#include <array>

#include "base/error.h"
#include "vault/modules/provider/operation.h"

namespace pxc::provider {
namespace {

pxc_vault_oaep oaepOf(const Operation& operation) {
  const ByteView label = operation.bytes(OSSL_ASYM_CIPHER_PARAM_OAEP_LABEL);
  return {.hash = operation.hash(OSSL_ASYM_CIPHER_PARAM_OAEP_DIGEST),
          .mgf1_hash = operation.hash(OSSL_ASYM_CIPHER_PARAM_MGF1_DIGEST),
          .label = label.data(),
          .label_size = label.size()};
}

// A caller cannot turn implicit rejection off, as OpenSSL's own code lets it.
vault::Call decryptionOf(const Operation& operation) {
  switch (operation.number(OSSL_ASYM_CIPHER_PARAM_PAD_MODE)) {
    case RSA_PKCS1_OAEP_PADDING:
      return vault::oaepCall(oaepOf(operation));
    case RSA_PKCS1_PADDING:
      return {vault::Operation::DecryptPkcs1};
    case RSA_PKCS1_WITH_TLS_PADDING:
      fail(PXC_ERROR_UNSUPPORTED, "the vault refuses TLS's RSA key exchange; offer only ECDHE ciphers");
    default:
      fail(PXC_ERROR_UNSUPPORTED, "the vault refuses raw RSA decryption; use OAEP (rsa_padding_mode:oaep)");
  }
}

int decrypt(void* context, uint8_t* plaintext, size_t* size, size_t capacity, const uint8_t* ciphertext,
            size_t ciphertextSize) {
  return Operation::with(context, [&](const Operation& operation) {
    const std::optional<pxc_vault_key> key = operation.inVault();
    if (!key)
      return transformOnHost<EVP_PKEY_decrypt>(context, plaintext, size, capacity, ciphertext,
                                               ciphertextSize);
    *size = plaintext == nullptr
                ? operation.largestOutput()
                : operation.provider().run(decryptionOf(operation), *key, {ciphertext, ciphertextSize},
                                           {plaintext, capacity});
    return 1;
  });
}

}  // namespace

const OSSL_ALGORITHM* asymmetricCiphers() {
  static const std::array kFunctions = {
      PXC_DISPATCH(ASYM_CIPHER_NEWCTX, asym_cipher_newctx, newOperation),
      PXC_DISPATCH(ASYM_CIPHER_DUPCTX, asym_cipher_dupctx, copyOperation),
      PXC_DISPATCH(ASYM_CIPHER_FREECTX, asym_cipher_freectx, freeOperation),
      PXC_DISPATCH(ASYM_CIPHER_ENCRYPT_INIT, asym_cipher_encrypt_init,
                   startOperation<EVP_PKEY_encrypt_init_ex>),
      PXC_DISPATCH(ASYM_CIPHER_ENCRYPT, asym_cipher_encrypt, transformOnHost<EVP_PKEY_encrypt>),
      PXC_DISPATCH(ASYM_CIPHER_DECRYPT_INIT, asym_cipher_decrypt_init,
                   startOperation<EVP_PKEY_decrypt_init_ex>),
      PXC_DISPATCH(ASYM_CIPHER_DECRYPT, asym_cipher_decrypt, decrypt),
      PXC_DISPATCH(ASYM_CIPHER_GET_CTX_PARAMS, asym_cipher_get_ctx_params, getParameters),
      PXC_DISPATCH(ASYM_CIPHER_GETTABLE_CTX_PARAMS, asym_cipher_gettable_ctx_params, listGettable),
      PXC_DISPATCH(ASYM_CIPHER_SET_CTX_PARAMS, asym_cipher_set_ctx_params, setParameters),
      PXC_DISPATCH(ASYM_CIPHER_SETTABLE_CTX_PARAMS, asym_cipher_settable_ctx_params, listSettable),
      OSSL_DISPATCH{}};
  static const std::array<OSSL_ALGORITHM, 2> kAlgorithms = {
      {{kOperationName, "provider=pixelcrypt", kFunctions.data(), "RSA decryption in the pixelcrypt vault"}}};
  return kAlgorithms.data();
}

}  // namespace pxc::provider
