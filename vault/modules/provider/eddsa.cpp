// Ed25519, which signs a whole message in one call. A delegate of the default provider's verifies, and signs
// with a key that is not the vault's.
#include <openssl/core_names.h>
#include <openssl/params.h>
#include <strings.h>

#include <array>

#include "vault/modules/common/check.h"
#include "vault/modules/provider/key.h"

namespace pxc::provider {
namespace {

struct EdDsa {
  Key key;
  Owned<EVP_MD_CTX, EVP_MD_CTX_free> delegate{allocated(EVP_MD_CTX_new())};

  static EdDsa& at(void* context) { return *static_cast<EdDsa*>(context); }
  EVP_PKEY_CTX* settings() const { return EVP_MD_CTX_get_pkey_ctx(delegate.get()); }
};

void* newEdDsa(void* context, const char* /*properties*/) {
  const Provider& provider = Provider::from(context);
  return provider.guard([&] { return new EdDsa{{&provider}}; });
}

void* copyEdDsa(void* context) {
  const EdDsa& original = EdDsa::at(context);
  return original.key.provider->guard([&] {
    EdDsa copy{original.key};
    plugin::requireOpenSsl(EVP_MD_CTX_copy_ex(copy.delegate.get(), original.delegate.get()) == 1,
                           "copy a signature");
    return new EdDsa(std::move(copy));
  });
}

void freeEdDsa(void* context) { delete &EdDsa::at(context); }

// OpenSSL 3.2 and later have Ed25519ctx and Ed25519ph, which the delegate would agree to.
void refuseVariants(const OSSL_PARAM* parameters) {
  const OSSL_PARAM* instance = OSSL_PARAM_locate_const(parameters, "instance");
  const OSSL_PARAM* label = OSSL_PARAM_locate_const(parameters, "context-string");
  const char* name = "Ed25519";
  if (instance != nullptr) OSSL_PARAM_get_utf8_string_ptr(instance, &name);
  if (strcasecmp(name, "Ed25519") != 0 || (label != nullptr && label->data_size != 0))
    fail(PXC_ERROR_UNSUPPORTED,
         "the vault signs with plain Ed25519; leave instance and context-string unset");
}

int setEdDsaParameters(void* context, const OSSL_PARAM* parameters) {
  const EdDsa& signature = EdDsa::at(context);
  return signature.key.provider->guard([&] {
    if (parameters == nullptr || parameters->key == nullptr) return 1;
    if (signature.key.inVault) refuseVariants(parameters);
    return signature.settings() != nullptr ? EVP_PKEY_CTX_set_params(signature.settings(), parameters) : 0;
  });
}

int getEdDsaParameters(void* context, OSSL_PARAM* parameters) {
  EVP_PKEY_CTX* settings = EdDsa::at(context).settings();
  return settings != nullptr ? EVP_PKEY_CTX_get_params(settings, parameters) : 0;
}

template <auto List>
const OSSL_PARAM* listEdDsaParameters(void* context, void* /*provider*/) {
  static constexpr OSSL_PARAM kNone{};
  EVP_PKEY_CTX* settings = context != nullptr ? EdDsa::at(context).settings() : nullptr;
  return settings != nullptr ? List(settings) : &kNone;
}

// With no key, it starts again with the one that it has.
template <auto StartDelegate>
int startEdDsa(void* context, const char* hashName, void* key, const OSSL_PARAM* parameters) {
  EdDsa& signature = EdDsa::at(context);
  if (key != nullptr) signature.key = *static_cast<const Key*>(key);
  EVP_MD_CTX_reset(signature.delegate.get());
  const bool hasHash = hashName != nullptr && *hashName != '\0';
  return static_cast<int>(StartDelegate(signature.delegate.get(), nullptr, hasHash ? hashName : nullptr,
                                        signature.key.provider->library(), nullptr,
                                        signature.key.onHost.get(), nullptr) == 1 &&
                          setEdDsaParameters(context, parameters) == 1);
}

int signEdDsa(void* context, uint8_t* output, size_t* size, size_t capacity, const uint8_t* message,
              size_t messageSize) {
  const EdDsa& signature = EdDsa::at(context);
  const Key& key = signature.key;
  *size = capacity;
  if (!key.inVault || output == nullptr)
    return EVP_DigestSign(signature.delegate.get(), output, size, message, messageSize);
  return key.provider->guard([&] {
    *size = key.provider->run({vault::Operation::SignEd25519}, *key.inVault, {message, messageSize},
                              {output, capacity});
    return 1;
  });
}

int verifyEdDsa(void* context, const uint8_t* signature, size_t size, const uint8_t* message,
                size_t messageSize) {
  return EVP_DigestVerify(EdDsa::at(context).delegate.get(), signature, size, message, messageSize);
}

}  // namespace

OSSL_ALGORITHM edDsaSignature() {
  static const std::array kFunctions = {
      PXC_DISPATCH(SIGNATURE_NEWCTX, signature_newctx, newEdDsa),
      PXC_DISPATCH(SIGNATURE_DUPCTX, signature_dupctx, copyEdDsa),
      PXC_DISPATCH(SIGNATURE_FREECTX, signature_freectx, freeEdDsa),
      PXC_DISPATCH(SIGNATURE_DIGEST_SIGN_INIT, signature_digest_sign_init, startEdDsa<EVP_DigestSignInit_ex>),
      PXC_DISPATCH(SIGNATURE_DIGEST_SIGN, signature_digest_sign, signEdDsa),
      PXC_DISPATCH(SIGNATURE_DIGEST_VERIFY_INIT, signature_digest_verify_init,
                   startEdDsa<EVP_DigestVerifyInit_ex>),
      PXC_DISPATCH(SIGNATURE_DIGEST_VERIFY, signature_digest_verify, verifyEdDsa),
      PXC_DISPATCH(SIGNATURE_GET_CTX_PARAMS, signature_get_ctx_params, getEdDsaParameters),
      PXC_DISPATCH(SIGNATURE_GETTABLE_CTX_PARAMS, signature_gettable_ctx_params,
                   listEdDsaParameters<EVP_PKEY_CTX_gettable_params>),
      PXC_DISPATCH(SIGNATURE_SET_CTX_PARAMS, signature_set_ctx_params, setEdDsaParameters),
      PXC_DISPATCH(SIGNATURE_SETTABLE_CTX_PARAMS, signature_settable_ctx_params,
                   listEdDsaParameters<EVP_PKEY_CTX_settable_params>),
      OSSL_DISPATCH{}};
  return {kEdDsaName, "provider=pixelcrypt", kFunctions.data(), "Ed25519 in the pixelcrypt vault"};
}

}  // namespace pxc::provider
