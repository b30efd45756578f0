// What OpenSSL calls when it loads the module.
#include <openssl/core_names.h>
#include <openssl/params.h>
#include <openssl/provider.h>
#include <strings.h>

#include <array>

#include "vault/modules/provider/provider.h"

namespace pxc::provider {
namespace {

const OSSL_ALGORITHM* queryOperation(void* /*context*/, int operation, int* askAgain) {
  // Otherwise OpenSSL 3.0.13 loses the algorithms of every provider after ours.
  *askAgain = 0;
  switch (operation) {
    case OSSL_OP_KEYMGMT:
      return keyManagers();
    case OSSL_OP_SIGNATURE:
      return signatures();
    case OSSL_OP_ASYM_CIPHER:
      return asymmetricCiphers();
    case OSSL_OP_KEYEXCH:
      return keyExchanges();
    case OSSL_OP_DECODER:
      return decoders();
    case OSSL_OP_STORE:
      return storeLoaders();
    default:
      return nullptr;
  }
}

struct GroupListener {
  OSSL_CALLBACK* accept;
  void* argument;
};

int forwardGroup(const OSSL_PARAM* group, void* context) {
  const GroupListener& listener = *static_cast<const GroupListener*>(context);
  const char* type = nullptr;
  if (OSSL_PARAM_get_utf8_string_ptr(OSSL_PARAM_locate_const(group, OSSL_CAPABILITY_TLS_GROUP_ALG), &type) !=
      1)
    return 0;
  return strcasecmp(type, "EC") == 0 || strcasecmp(type, "X25519") == 0
             ? listener.accept(group, listener.argument)
             : 1;
}

// Older versions of libssl keep a group only if the provider that lists it is the one that they get for its
// type.
int listCapabilities(void* context, const char* kind, OSSL_CALLBACK* accept, void* argument) {
  if (strcasecmp(kind, "TLS-GROUP") != 0) return 1;
  const KeyManager manager = Provider::from(context).defaultKeyManager("EC");
  if (!manager) return 0;
  GroupListener listener{accept, argument};
  return OSSL_PROVIDER_get_capabilities(EVP_KEYMGMT_get0_provider(manager.get()), kind, forwardGroup,
                                        &listener);
}

const OSSL_PARAM* listProviderParameters(void* /*context*/) {
  static const std::array<OSSL_PARAM, 5> kParameters = {
      {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, nullptr, 0),
       OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, nullptr, 0),
       OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, nullptr, 0),
       OSSL_PARAM_int(OSSL_PROV_PARAM_STATUS, nullptr)}};
  return kParameters.data();
}

int getProviderParameters(void* /*context*/, OSSL_PARAM* parameters) {
  for (const auto& [name, text] :
       {std::pair(OSSL_PROV_PARAM_NAME, "pixelcrypt vault"),
        std::pair(OSSL_PROV_PARAM_VERSION, PIXELCRYPT_VERSION),
        std::pair(OSSL_PROV_PARAM_BUILDINFO, "built with OpenSSL " OPENSSL_VERSION_STR)}) {
    OSSL_PARAM* parameter = OSSL_PARAM_locate(parameters, name);
    if (parameter != nullptr && OSSL_PARAM_set_utf8_ptr(parameter, text) != 1) return 0;
  }
  OSSL_PARAM* status = OSSL_PARAM_locate(parameters, OSSL_PROV_PARAM_STATUS);
  return status == nullptr ? 1 : OSSL_PARAM_set_int(status, 1);
}

const OSSL_ITEM* listReasons(void* /*context*/) {
  static const std::array<OSSL_ITEM, 2> kReasons = {
      {{kFailureReason, const_cast<char*>("cannot use the vault key")}}};
  return kReasons.data();
}

void tearDown(void* context) { delete static_cast<Provider*>(context); }

}  // namespace
}  // namespace pxc::provider

// NOLINTNEXTLINE(readability-identifier-naming)
PXC_API int OSSL_provider_init(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* in,
                               const OSSL_DISPATCH** out, void** provctx) {
  using namespace pxc::provider;
  static const std::array kFunctions = {
      PXC_DISPATCH(PROVIDER_QUERY_OPERATION, provider_query_operation, queryOperation),
      PXC_DISPATCH(PROVIDER_GETTABLE_PARAMS, provider_gettable_params, listProviderParameters),
      PXC_DISPATCH(PROVIDER_GET_PARAMS, provider_get_params, getProviderParameters),
      PXC_DISPATCH(PROVIDER_GET_CAPABILITIES, provider_get_capabilities, listCapabilities),
      PXC_DISPATCH(PROVIDER_GET_REASON_STRINGS, provider_get_reason_strings, listReasons),
      PXC_DISPATCH(PROVIDER_TEARDOWN, provider_teardown, tearDown),
      OSSL_DISPATCH{}};
  try {
    *provctx = new Provider(handle, in);
  } catch (const std::exception&) {
    return 0;
  }
  *out = kFunctions.data();
  return 1;
}
