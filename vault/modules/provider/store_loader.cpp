// Opens URIs of the form pixelcrypt:NAME or pixelcrypt:OWNER/NAME, each of which holds one key.
#include <openssl/core_names.h>
#include <openssl/params.h>
#include <openssl/store.h>
#include <strings.h>

#include <array>

#include "base/error.h"
#include "vault/client/reference.h"
#include "vault/modules/provider/key.h"
#include "vault/protocol/text.h"

namespace pxc::provider {
namespace {

struct OpenUri {
  const Provider& provider;
  std::string uri;
  int expected = 0;  // an OSSL_STORE_INFO type; 0 for any
  bool loaded = false;
};

std::string keyNameIn(const std::string& uri) {
  const size_t colon = uri.find(':');
  if (colon == std::string::npos || strcasecmp(uri.substr(0, colon).c_str(), vault::kUriScheme) != 0 ||
      !vault::isKeyName(vault::withoutOwner(uri.substr(colon + 1)))) {
    fail(PXC_ERROR_ARGUMENT,
         "that is not the URI of a vault key; write pixelcrypt:NAME or pixelcrypt:OWNER/NAME, "
         "with a name from 'pixelcrypt-vault list'");
  }
  return uri.substr(colon + 1);
}

// Only loadUri() asks the vault, since a failure here would be shown beside that of opening the URI as a
// file.
void* openUri(void* context, const char* uri) {
  const Provider& provider = Provider::from(context);
  return provider.guard([&] { return new OpenUri{provider, uri}; });
}

const OSSL_PARAM* listUriOptions(void* /*context*/) {
  static const std::array<OSSL_PARAM, 2> kOptions = {{OSSL_PARAM_int(OSSL_STORE_PARAM_EXPECT, nullptr)}};
  return kOptions.data();
}

int setUriOptions(void* context, const OSSL_PARAM* options) {
  const OSSL_PARAM* expected = OSSL_PARAM_locate_const(options, OSSL_STORE_PARAM_EXPECT);
  return expected == nullptr ? 1 : OSSL_PARAM_get_int(expected, &static_cast<OpenUri*>(context)->expected);
}

int loadUri(void* context, OSSL_CALLBACK* accept, void* argument, OSSL_PASSPHRASE_CALLBACK* /*ask*/,
            void* /*askArgument*/) {
  OpenUri& open = *static_cast<OpenUri*>(context);
  open.loaded = true;
  return open.provider.guard([&] {
    return offerKey(open.provider, findKey(open.provider, keyNameIn(open.uri)),
                    open.expected == OSSL_STORE_INFO_PUBKEY ? Halves::Public : Halves::Both, accept,
                    argument);
  });
}

int uriIsLoaded(void* context) { return static_cast<int>(static_cast<OpenUri*>(context)->loaded); }

int closeUri(void* context) {
  delete static_cast<OpenUri*>(context);
  return 1;
}

}  // namespace

const OSSL_ALGORITHM* storeLoaders() {
  static const std::array kFunctions = {
      PXC_DISPATCH(STORE_OPEN, store_open, openUri),
      PXC_DISPATCH(STORE_SETTABLE_CTX_PARAMS, store_settable_ctx_params, listUriOptions),
      PXC_DISPATCH(STORE_SET_CTX_PARAMS, store_set_ctx_params, setUriOptions),
      PXC_DISPATCH(STORE_LOAD, store_load, loadUri),
      PXC_DISPATCH(STORE_EOF, store_eof, uriIsLoaded),
      PXC_DISPATCH(STORE_CLOSE, store_close, closeUri),
      OSSL_DISPATCH{}};
  static const std::array<OSSL_ALGORITHM, 2> kAlgorithms = {
      {{vault::kUriScheme, "provider=pixelcrypt", kFunctions.data(), "keys in the pixelcrypt vault"}}};
  return kAlgorithms.data();
}

}  // namespace pxc::provider
