// RSA and ECDSA signatures, of a digest or of a whole message.
#include <openssl/core_names.h>
#include <openssl/params.h>
#include <openssl/rsa.h>

#include <array>

#include "base/error.h"
#include "vault/modules/provider/operation.h"

namespace pxc::provider {
namespace {

// RSA_PSS_SALTLEN_AUTO_DIGEST_MAX, the default from OpenSSL 3.1 on: as long as the hash, if that fits.
constexpr int kSaltUpToHash = -4;

int32_t saltSize(const Operation& operation, pxc_vault_hash hash) {
  const int size = operation.number(OSSL_SIGNATURE_PARAM_PSS_SALTLEN);
  if (size >= 0) return size;
  if (size == RSA_PSS_SALTLEN_DIGEST) return PXC_VAULT_SALT_AS_HASH;
  const bool hashFits = 2 * vault::knownHash(hash).size + 2 <= divideUp(operation.keyBits() - 1, 8);
  return size == kSaltUpToHash && hashFits ? PXC_VAULT_SALT_AS_HASH : PXC_VAULT_SALT_LONGEST;
}

pxc_vault_signing rsaSigningOf(const Operation& operation, pxc_vault_hash hash) {
  const int padding = operation.number(OSSL_SIGNATURE_PARAM_PAD_MODE);
  if (padding == RSA_PKCS1_PADDING) return {.scheme = PXC_VAULT_RSA_PKCS1, .hash = hash};
  if (padding != RSA_PKCS1_PSS_PADDING)
    fail(PXC_ERROR_UNSUPPORTED,
         "the vault makes no raw or X9.31 RSA signatures; use the padding pkcs1 or pss");
  if (hash == PXC_VAULT_NO_HASH) fail(PXC_ERROR_ARGUMENT, "a PSS signature needs a hash; name its digest");
  return {.scheme = PXC_VAULT_RSA_PSS_SIGNATURE,
          .hash = hash,
          .mgf1_hash = operation.hash(OSSL_SIGNATURE_PARAM_MGF1_DIGEST),
          .salt_size = saltSize(operation, hash)};
}

pxc_vault_signing signingOf(const Operation& operation) {
  const pxc_vault_hash hash = operation.hash(OSSL_SIGNATURE_PARAM_DIGEST);
  switch (operation.keyKind()) {
    case KeyKind::Rsa:
      return rsaSigningOf(operation, hash);
    case KeyKind::P256:
    case KeyKind::P384:
      return {.scheme = PXC_VAULT_ECDSA_DER, .hash = hash};
    default:
      fail(PXC_ERROR_UNSUPPORTED, "a key of this type signs no digest");
  }
}

void* newSignature(void* provider, const char* /*properties*/) { return newOperation(provider); }

int signDigest(void* context, uint8_t* signature, size_t* size, size_t capacity, const uint8_t* digest,
               size_t digestSize) {
  return Operation::with(context, [&](const Operation& operation) {
    const std::optional<pxc_vault_key> key = operation.inVault();
    if (!key) return transformOnHost<EVP_PKEY_sign>(context, signature, size, capacity, digest, digestSize);
    *size = signature == nullptr ? operation.largestOutput()
                                 : operation.provider().run(vault::signingCall(signingOf(operation)), *key,
                                                            {digest, digestSize}, {signature, capacity});
    return 1;
  });
}

int verifyDigest(void* context, const uint8_t* signature, size_t size, const uint8_t* digest,
                 size_t digestSize) {
  return EVP_PKEY_verify(static_cast<Operation*>(context)->delegate(), signature, size, digest, digestSize);
}

bool chooseHash(Operation& operation, const char* name) {
  if (name == nullptr || *name == '\0') {
    if (!operation.text(OSSL_SIGNATURE_PARAM_DIGEST).empty()) return true;
    name = vault::knownHash(PXC_VAULT_SHA256).name;
  }
  const std::array choice = {
      OSSL_PARAM_construct_utf8_string(OSSL_SIGNATURE_PARAM_DIGEST, const_cast<char*>(name), 0),
      OSSL_PARAM_construct_end()};
  return operation.set(choice.data());
}

template <Operation::Start* StartDelegate>
int startMessage(void* context, const char* hashName, void* key, const OSSL_PARAM* parameters) {
  return Operation::with(context, [&](Operation& operation) {
    if (!operation.start(key, StartDelegate) || !chooseHash(operation, hashName) ||
        !operation.set(parameters))
      return 0;
    operation.hasher.emplace(operation.provider().library(), operation.text(OSSL_SIGNATURE_PARAM_DIGEST));
    return 1;
  });
}

plugin::Hasher& hasherOf(Operation& operation) {
  if (!operation.hasher) fail(PXC_ERROR_STATE, "no message was begun; call EVP_DigestSignInit first");
  return *operation.hasher;
}

int addToMessage(void* context, const uint8_t* piece, size_t size) {
  return Operation::with(context, [&](Operation& operation) {
    hasherOf(operation).update({piece, size});
    return 1;
  });
}

Bytes finishMessage(Operation& operation) {
  if (!hasherOf(operation).isA(operation.text(OSSL_SIGNATURE_PARAM_DIGEST)))
    fail(PXC_ERROR_STATE, "the hash was changed in the middle of a message; name it when the message begins");
  return hasherOf(operation).finish();
}

int signMessage(void* context, uint8_t* signature, size_t* size, size_t capacity) {
  return Operation::with(context, [&](Operation& operation) {
    const Bytes digest = signature == nullptr ? Bytes() : finishMessage(operation);
    return signDigest(context, signature, size, capacity, digest.data(), digest.size());
  });
}

int verifyMessage(void* context, const uint8_t* signature, size_t size) {
  return Operation::with(context, [&](Operation& operation) {
    const Bytes digest = finishMessage(operation);
    return verifyDigest(context, signature, size, digest.data(), digest.size());
  });
}

}  // namespace

const OSSL_ALGORITHM* signatures() {
  static const std::array kFunctions = {
      PXC_DISPATCH(SIGNATURE_NEWCTX, signature_newctx, newSignature),
      PXC_DISPATCH(SIGNATURE_DUPCTX, signature_dupctx, copyOperation),
      PXC_DISPATCH(SIGNATURE_FREECTX, signature_freectx, freeOperation),
      PXC_DISPATCH(SIGNATURE_SIGN_INIT, signature_sign_init, startOperation<EVP_PKEY_sign_init_ex>),
      PXC_DISPATCH(SIGNATURE_SIGN, signature_sign, signDigest),
      PXC_DISPATCH(SIGNATURE_VERIFY_INIT, signature_verify_init, startOperation<EVP_PKEY_verify_init_ex>),
      PXC_DISPATCH(SIGNATURE_VERIFY, signature_verify, verifyDigest),
      PXC_DISPATCH(SIGNATURE_VERIFY_RECOVER_INIT, signature_verify_recover_init,
                   startOperation<EVP_PKEY_verify_recover_init_ex>),
      PXC_DISPATCH(SIGNATURE_VERIFY_RECOVER, signature_verify_recover,
                   transformOnHost<EVP_PKEY_verify_recover>),
      PXC_DISPATCH(SIGNATURE_DIGEST_SIGN_INIT, signature_digest_sign_init,
                   startMessage<EVP_PKEY_sign_init_ex>),
      PXC_DISPATCH(SIGNATURE_DIGEST_SIGN_UPDATE, signature_digest_sign_update, addToMessage),
      PXC_DISPATCH(SIGNATURE_DIGEST_SIGN_FINAL, signature_digest_sign_final, signMessage),
      PXC_DISPATCH(SIGNATURE_DIGEST_VERIFY_INIT, signature_digest_verify_init,
                   startMessage<EVP_PKEY_verify_init_ex>),
      PXC_DISPATCH(SIGNATURE_DIGEST_VERIFY_UPDATE, signature_digest_verify_update, addToMessage),
      PXC_DISPATCH(SIGNATURE_DIGEST_VERIFY_FINAL, signature_digest_verify_final, verifyMessage),
      PXC_DISPATCH(SIGNATURE_GET_CTX_PARAMS, signature_get_ctx_params, getParameters),
      PXC_DISPATCH(SIGNATURE_GETTABLE_CTX_PARAMS, signature_gettable_ctx_params, listGettable),
      PXC_DISPATCH(SIGNATURE_SET_CTX_PARAMS, signature_set_ctx_params, setParameters),
      PXC_DISPATCH(SIGNATURE_SETTABLE_CTX_PARAMS, signature_settable_ctx_params, listSettable),
      OSSL_DISPATCH{}};
  static const std::array<OSSL_ALGORITHM, 3> kAlgorithms = {
      {{kOperationName, "provider=pixelcrypt", kFunctions.data(), "RSA and ECDSA in the pixelcrypt vault"},
       edDsaSignature()}};
  return kAlgorithms.data();
}

}  // namespace pxc::provider
