#include "vault/modules/provider/key.h"

#include <openssl/core_names.h>
#include <openssl/core_object.h>
#include <openssl/params.h>

#include <array>

namespace pxc::provider {

pxc_vault_key_info findKey(const Provider& provider, const std::string& name) {
  const plugin::Keyring& keyring = provider.keyring();
  provider.requireDefaultProvider();
  return keyring.find(name);
}

int offerKey(const Provider& provider, const pxc_vault_key_info& found, Halves halves, OSSL_CALLBACK* accept,
             void* argument) {
  Key key{&provider, plugin::publicKeyOf(provider.library(), plugin::encodedPublicKey(found)), std::nullopt,
          vault::keyType(found.type).kind};
  if (halves == Halves::Both) key.inVault = found.key;
  int kind = OSSL_OBJECT_PKEY;
  const std::array description = {
      OSSL_PARAM_construct_int(OSSL_OBJECT_PARAM_TYPE, &kind),
      OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_TYPE, const_cast<char*>(typeName(found.type)),
                                       0),
      OSSL_PARAM_construct_octet_string(OSSL_OBJECT_PARAM_REFERENCE, &key, sizeof key),
      OSSL_PARAM_construct_end()};
  return accept(description.data(), argument);
}

const Key* offeredKey(const void* reference, size_t size) {
  return size == sizeof(Key) ? static_cast<const Key*>(reference) : nullptr;
}

}  // namespace pxc::provider
