#include "vault/modules/provider/generation.h"

#include <openssl/core_names.h>
#include <openssl/params.h>

#include <array>

#include "vault/modules/common/check.h"
#include "vault/modules/provider/key.h"

namespace pxc::provider {
namespace {

struct Generation {
  const Provider& provider;
  KeyContext delegate;
  OSSL_CALLBACK* progress = nullptr;
  void* argument = nullptr;
};

Generation& generationAt(void* context) { return *static_cast<Generation*>(context); }

// The caller can cancel through its callback.
int forwardProgress(EVP_PKEY_CTX* delegate) {
  const Generation& generation = generationAt(EVP_PKEY_CTX_get_app_data(delegate));
  int stage = EVP_PKEY_CTX_get_keygen_info(delegate, 0);
  int round = EVP_PKEY_CTX_get_keygen_info(delegate, 1);
  const std::array state = {OSSL_PARAM_construct_int(OSSL_GEN_PARAM_POTENTIAL, &stage),
                            OSSL_PARAM_construct_int(OSSL_GEN_PARAM_ITERATION, &round),
                            OSSL_PARAM_construct_end()};
  return generation.progress == nullptr ? 1 : generation.progress(state.data(), generation.argument);
}

}  // namespace

void* newGeneration(const Provider& provider, const char* type, int selection, const OSSL_PARAM* options) {
  return provider.guard([&] {
    KeyContext delegate(EVP_PKEY_CTX_new_from_name(provider.library(), type, nullptr));
    const auto start =
        (selection & OSSL_KEYMGMT_SELECT_KEYPAIR) != 0 ? EVP_PKEY_keygen_init : EVP_PKEY_paramgen_init;
    plugin::requireOpenSsl(delegate && start(delegate.get()) == 1 &&
                               (options == nullptr || EVP_PKEY_CTX_set_params(delegate.get(), options) == 1),
                           "begin to make a key");
    return new Generation{provider, std::move(delegate)};
  });
}

int setGenerationOptions(void* context, const OSSL_PARAM* options) {
  return EVP_PKEY_CTX_set_params(generationAt(context).delegate.get(), options);
}

// As in the default provider, a template gives its curve and nothing else.
int setGenerationTemplate(void* context, void* key) {
  if (key == nullptr) return 1;
  const EVP_PKEY* model = static_cast<const Key*>(key)->onHost.get();
  if (model == nullptr) return 0;
  if (EVP_PKEY_is_a(model, "EC") != 1) return 1;
  const auto accept = [](const OSSL_PARAM* curve, void* generation) {
    return setGenerationOptions(generation, curve);
  };
  return EVP_PKEY_export(model, OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS, accept, context);
}

void* generateKey(void* context, OSSL_CALLBACK* progress, void* argument) {
  Generation& generation = generationAt(context);
  generation.progress = progress;
  generation.argument = argument;
  EVP_PKEY_CTX_set_app_data(generation.delegate.get(), context);
  EVP_PKEY_CTX_set_cb(generation.delegate.get(), forwardProgress);
  return generation.provider.guard([&] {
    EVP_PKEY* made = nullptr;
    plugin::requireOpenSsl(EVP_PKEY_generate(generation.delegate.get(), &made) == 1, "make a key");
    HostKey owned(made);
    return new Key{&generation.provider, std::move(owned)};
  });
}

void freeGeneration(void* context) { delete static_cast<Generation*>(context); }

}  // namespace pxc::provider
