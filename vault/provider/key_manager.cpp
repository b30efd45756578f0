// OpenSSL's view of a key. Every question about it goes to its public half, so nothing else can be exported.
#include <openssl/core_names.h>
#include <openssl/params.h>

#include <array>

#include "core/error.h"
#include "vault/plugin/hashes.h"
#include "vault/provider/key.h"

namespace pxc::provider {
namespace {

const Key& keyAt(const void* key) { return *static_cast<const Key*>(key); }
bool selectsPrivate(int selection) { return (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY) != 0; }

void* newKey(void* context) {
  const Provider& provider = Provider::from(context);
  return provider.guard([&] { return new Key{&provider}; });
}

void freeKey(void* key) { delete static_cast<Key*>(key); }

void* copyKey(const void* original, int selection) {
  const Key& key = keyAt(original);
  return key.provider->guard([&] {
    return new Key{key.provider, key.publicHalf, selectsPrivate(selection) ? key.privateHalf : std::nullopt};
  });
}

void* loadKey(const void* reference, size_t size) {
  const Key* key = offeredKey(reference, size);
  return key == nullptr ? nullptr : copyKey(key, OSSL_KEYMGMT_SELECT_ALL);
}

int keyHas(const void* key, int selection) {
  return static_cast<int>(key != nullptr && keyAt(key).publicHalf &&
                          (keyAt(key).privateHalf || !selectsPrivate(selection)));
}

int keysMatch(const void* first, const void* second, int selection) {
  const EVP_PKEY* one = keyAt(first).publicHalf.get();
  const EVP_PKEY* other = keyAt(second).publicHalf.get();
  if (one == nullptr || other == nullptr) return 0;
  if ((selection & OSSL_KEYMGMT_SELECT_KEYPAIR) != 0) return static_cast<int>(EVP_PKEY_eq(one, other) == 1);
  return static_cast<int>(EVP_PKEY_parameters_eq(one, other) == 1);
}

int getKeyFacts(void* key, OSSL_PARAM* facts) {
  return keyAt(key).publicHalf ? EVP_PKEY_get_params(keyAt(key).publicHalf.get(), facts) : 0;
}

template <pxc_vault_key_type Type>
const OSSL_PARAM* listKeyFacts(void* context) {
  const Owned<EVP_KEYMGMT, EVP_KEYMGMT_free> manager(
      EVP_KEYMGMT_fetch(Provider::from(context).library(), typeName(Type), nullptr));
  return manager ? EVP_KEYMGMT_gettable_params(manager.get()) : nullptr;
}

// OpenSSL imports a certificate's key to compare it with ours.
template <pxc_vault_key_type Type>
int importKey(void* empty, int selection, const OSSL_PARAM* parts) {
  Key& key = *static_cast<Key*>(empty);
  return key.provider->guard([&] {
    if (key.privateHalf) fail(PXC_ERROR_STATE, "a vault key cannot be changed; load another");
    const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(
        EVP_PKEY_CTX_new_from_name(key.provider->library(), typeName(Type), nullptr));
    EVP_PKEY* imported = nullptr;
    plugin::checkOpenSsl(
        context && EVP_PKEY_fromdata_init(context.get()) == 1 &&
            EVP_PKEY_fromdata(context.get(), &imported, selection & ~OSSL_KEYMGMT_SELECT_PRIVATE_KEY,
                              const_cast<OSSL_PARAM*>(parts)) == 1,
        "import a public key");
    key.publicHalf = plugin::PublicKey(imported);
    return 1;
  });
}

int exportKey(void* key, int selection, OSSL_CALLBACK* accept, void* argument) {
  return EVP_PKEY_export(keyAt(key).publicHalf.get(), selection & ~OSSL_KEYMGMT_SELECT_PRIVATE_KEY, accept,
                         argument);
}

template <pxc_vault_key_type Type>
const OSSL_PARAM* listPublicParts(int /*selection*/) {
  static const std::array<OSSL_PARAM, 3> kRsa = {
      {OSSL_PARAM_BN(OSSL_PKEY_PARAM_RSA_N, nullptr, 0), OSSL_PARAM_BN(OSSL_PKEY_PARAM_RSA_E, nullptr, 0)}};
  static const std::array<OSSL_PARAM, 3> kEc = {
      {OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, nullptr, 0),
       OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, nullptr, 0)}};
  return Type == PXC_VAULT_P256 ? kEc.data() : kRsa.data();
}

const char* operationName(int /*operation*/) { return kOperationName; }

template <pxc_vault_key_type Type>
OSSL_ALGORITHM keyManager() {
  static const std::array kFunctions = {
      PXC_DISPATCH(KEYMGMT_NEW, keymgmt_new, newKey),
      PXC_DISPATCH(KEYMGMT_FREE, keymgmt_free, freeKey),
      PXC_DISPATCH(KEYMGMT_DUP, keymgmt_dup, copyKey),
      PXC_DISPATCH(KEYMGMT_LOAD, keymgmt_load, loadKey),
      PXC_DISPATCH(KEYMGMT_HAS, keymgmt_has, keyHas),
      PXC_DISPATCH(KEYMGMT_MATCH, keymgmt_match, keysMatch),
      PXC_DISPATCH(KEYMGMT_GET_PARAMS, keymgmt_get_params, getKeyFacts),
      PXC_DISPATCH(KEYMGMT_GETTABLE_PARAMS, keymgmt_gettable_params, listKeyFacts<Type>),
      PXC_DISPATCH(KEYMGMT_IMPORT, keymgmt_import, importKey<Type>),
      PXC_DISPATCH(KEYMGMT_IMPORT_TYPES, keymgmt_import_types, listPublicParts<Type>),
      PXC_DISPATCH(KEYMGMT_EXPORT, keymgmt_export, exportKey),
      PXC_DISPATCH(KEYMGMT_EXPORT_TYPES, keymgmt_export_types, listPublicParts<Type>),
      PXC_DISPATCH(KEYMGMT_QUERY_OPERATION_NAME, keymgmt_query_operation_name, operationName),
      OSSL_DISPATCH{}};
  return {typeName(Type), "provider=pixelcrypt", kFunctions.data(), "a key in the pixelcrypt vault"};
}

}  // namespace

const OSSL_ALGORITHM* keyManagers() {
  static const std::array kManagers = {keyManager<PXC_VAULT_RSA>(), keyManager<PXC_VAULT_RSA_PSS>(),
                                       keyManager<PXC_VAULT_P256>(), OSSL_ALGORITHM{}};
  return kManagers.data();
}

}  // namespace pxc::provider
