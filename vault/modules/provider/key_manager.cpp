// OpenSSL's key management functions. Every query goes to the part of the key on the host, so nothing else
// can be exported.
#include <openssl/core_names.h>
#include <openssl/params.h>

#include <array>

#include "base/error.h"
#include "vault/modules/common/check.h"
#include "vault/modules/provider/generation.h"
#include "vault/modules/provider/key.h"

namespace pxc::provider {
namespace {

const Key& keyAt(const void* key) { return *static_cast<const Key*>(key); }
bool selectsPrivate(int selection) { return (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY) != 0; }

void* newKey(void* context) {
  const Provider& provider = Provider::from(context);
  return provider.guard([&] { return new Key{&provider}; });
}

void freeKey(void* key) { delete static_cast<Key*>(key); }

HostKey keyFromParts(const Provider& provider, const char* type, int selection, const OSSL_PARAM* parts) {
  const KeyContext context(EVP_PKEY_CTX_new_from_name(provider.library(), type, nullptr));
  EVP_PKEY* key = nullptr;
  plugin::requireOpenSsl(
      context && EVP_PKEY_fromdata_init(context.get()) == 1 &&
          EVP_PKEY_fromdata(context.get(), &key, selection, const_cast<OSSL_PARAM*>(parts)) == 1,
      "import a key");
  return HostKey(key);
}

// The copy shares nothing, since libssl sets a peer's point in a copy of its own key's parameters.
void* copyKey(const void* original, int selection) {
  const Key& key = keyAt(original);
  return key.provider->guard([&] {
    Key copy{key.provider, nullptr, selectsPrivate(selection) ? key.inVault : std::nullopt, key.kind};
    struct Import {
      const Key& from;
      Key& to;
      int selection;
    } import{key, copy, selection};
    const auto accept = [](const OSSL_PARAM* parts, void* context) {
      const Import& job = *static_cast<const Import*>(context);
      return job.from.provider->guard([&] {
        job.to.onHost = keyFromParts(*job.from.provider, EVP_PKEY_get0_type_name(job.from.onHost.get()),
                                     job.selection, parts);
        return 1;
      });
    };
    plugin::requireOpenSsl(!key.onHost || EVP_PKEY_export(key.onHost.get(), selection, accept, &import) == 1,
                           "copy a key");
    return new Key(std::move(copy));
  });
}

void* loadKey(const void* reference, size_t size) {
  const Key* key = offeredKey(reference, size);
  return key == nullptr ? nullptr : key->provider->guard([&] { return new Key(*key); });
}

// The selection of the halves that the key has.
int halvesOf(const Key& key) {
  if (key.inVault) return OSSL_KEYMGMT_SELECT_KEYPAIR;
  int halves = 0;
  const auto note = [](const OSSL_PARAM* parts, void* found) {
    const auto has = [&](const char* name) { return OSSL_PARAM_locate_const(parts, name) != nullptr; };
    if (has(OSSL_PKEY_PARAM_RSA_N) || has(OSSL_PKEY_PARAM_PUB_KEY))
      *static_cast<int*>(found) |= OSSL_KEYMGMT_SELECT_PUBLIC_KEY;
    if (has(OSSL_PKEY_PARAM_RSA_D) || has(OSSL_PKEY_PARAM_PRIV_KEY))
      *static_cast<int*>(found) |= OSSL_KEYMGMT_SELECT_PRIVATE_KEY;
    return 1;
  };
  return EVP_PKEY_export(key.onHost.get(), EVP_PKEY_KEYPAIR, note, &halves) == 1 ? halves : 0;
}

int keyHas(const void* key, int selection) {
  if (key == nullptr || !keyAt(key).onHost) return 0;
  const int wanted = selection & OSSL_KEYMGMT_SELECT_KEYPAIR;
  return static_cast<int>(wanted == 0 || (halvesOf(keyAt(key)) & wanted) == wanted);
}

// A key exchange relies on this to refuse a peer's bad point.
int checkKey(const void* checked, int selection, int depth) {
  const Key& key = keyAt(checked);
  if (!key.onHost) return 0;
  const KeyContext context(EVP_PKEY_CTX_new_from_pkey(key.provider->library(), key.onHost.get(), nullptr));
  if (!context) return 0;
  const bool quick = depth == OSSL_KEYMGMT_VALIDATE_QUICK_CHECK;
  auto* check = quick ? EVP_PKEY_param_check_quick : EVP_PKEY_param_check;
  if (selectsPrivate(selection) && !key.inVault)
    check = (selection & OSSL_KEYMGMT_SELECT_PUBLIC_KEY) != 0 ? EVP_PKEY_check : EVP_PKEY_private_check;
  else if ((selection & OSSL_KEYMGMT_SELECT_KEYPAIR) != 0)
    check = quick ? EVP_PKEY_public_check_quick : EVP_PKEY_public_check;
  return static_cast<int>(check(context.get()) == 1);
}

int keysMatch(const void* first, const void* second, int selection) {
  const EVP_PKEY* one = keyAt(first).onHost.get();
  const EVP_PKEY* other = keyAt(second).onHost.get();
  if (one == nullptr || other == nullptr) return 0;
  if ((selection & OSSL_KEYMGMT_SELECT_KEYPAIR) != 0) return static_cast<int>(EVP_PKEY_eq(one, other) == 1);
  return static_cast<int>(EVP_PKEY_parameters_eq(one, other) == 1);
}

int getKeyParameters(void* key, OSSL_PARAM* parameters) {
  return keyAt(key).onHost ? EVP_PKEY_get_params(keyAt(key).onHost.get(), parameters) : 0;
}

void refuseChange(const Key& key) {
  if (key.inVault) fail(PXC_ERROR_STATE, "a vault key cannot be changed; load another");
}

int setKeyParameters(void* changed, const OSSL_PARAM* parameters) {
  const Key& key = keyAt(changed);
  return key.provider->guard([&] {
    if (OSSL_PARAM_locate_const(parameters, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY) != nullptr) refuseChange(key);
    return key.onHost ? EVP_PKEY_set_params(key.onHost.get(), const_cast<OSSL_PARAM*>(parameters)) : 0;
  });
}

// One of the default provider's lists of parameters.
template <pxc_vault_key_type Type, auto List>
const OSSL_PARAM* listAsDefault(void* context) {
  const KeyManager manager = Provider::from(context).defaultKeyManager(typeName(Type));
  return manager ? List(manager.get()) : nullptr;
}

template <pxc_vault_key_type Type>
const OSSL_PARAM* listGenerationOptions(void* /*generation*/, void* context) {
  return listAsDefault<Type, EVP_KEYMGMT_gen_settable_params>(context);
}

template <pxc_vault_key_type Type>
void* startGenerating(void* context, int selection, const OSSL_PARAM* options) {
  return newGeneration(Provider::from(context), typeName(Type), selection, options);
}

template <pxc_vault_key_type Type>
int importKey(void* empty, int selection, const OSSL_PARAM* parts) {
  Key& key = *static_cast<Key*>(empty);
  return key.provider->guard([&] {
    refuseChange(key);
    key.onHost = keyFromParts(*key.provider, typeName(Type), selection, parts);
    return 1;
  });
}

int exportKey(void* key, int selection, OSSL_CALLBACK* accept, void* argument) {
  return EVP_PKEY_export(keyAt(key).onHost.get(), selection, accept, argument);
}

template <pxc_vault_key_type Type>
const OSSL_PARAM* listParts(int /*selection*/) {
  static const std::array<OSSL_PARAM, 4> kRsa = {{OSSL_PARAM_BN(OSSL_PKEY_PARAM_RSA_N, nullptr, 0),
                                                  OSSL_PARAM_BN(OSSL_PKEY_PARAM_RSA_E, nullptr, 0),
                                                  OSSL_PARAM_BN(OSSL_PKEY_PARAM_RSA_D, nullptr, 0)}};
  static const std::array<OSSL_PARAM, 4> kEc = {
      {OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, nullptr, 0),
       OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, nullptr, 0),
       OSSL_PARAM_BN(OSSL_PKEY_PARAM_PRIV_KEY, nullptr, 0)}};
  static const std::array<OSSL_PARAM, 3> kCurve25519 = {
      {OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, nullptr, 0),
       OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, nullptr, 0)}};
  switch (Type) {
    case PXC_VAULT_RSA:
    case PXC_VAULT_RSA_PSS:
      return kRsa.data();
    case PXC_VAULT_P256:
    case PXC_VAULT_P384:
      return kEc.data();
    case PXC_VAULT_ED25519:
    case PXC_VAULT_X25519:
      return kCurve25519.data();
    case PXC_VAULT_AES:
    case PXC_VAULT_HMAC_SHA256:
      break;
  }
  return nullptr;
}

// For an operation that we lack, OpenSSL exports the key to a provider that has it. Null stands for the key
// type's own name.
template <pxc_vault_key_type Type>
const char* operationName(int operation) {
  if (Type == PXC_VAULT_ED25519) return operation == OSSL_OP_SIGNATURE ? kEdDsaName : nullptr;
  if (operation == OSSL_OP_KEYEXCH)
    return vault::keyType(Type).kind != KeyKind::Rsa ? kOperationName : nullptr;
  const bool isOurs = operation == OSSL_OP_SIGNATURE || operation == OSSL_OP_ASYM_CIPHER;
  return isOurs && Type != PXC_VAULT_X25519 ? kOperationName : nullptr;
}

template <pxc_vault_key_type Type>
OSSL_ALGORITHM keyManager() {
  static const std::array kFunctions = {
      PXC_DISPATCH(KEYMGMT_NEW, keymgmt_new, newKey),
      PXC_DISPATCH(KEYMGMT_FREE, keymgmt_free, freeKey),
      PXC_DISPATCH(KEYMGMT_DUP, keymgmt_dup, copyKey),
      PXC_DISPATCH(KEYMGMT_LOAD, keymgmt_load, loadKey),
      PXC_DISPATCH(KEYMGMT_HAS, keymgmt_has, keyHas),
      PXC_DISPATCH(KEYMGMT_MATCH, keymgmt_match, keysMatch),
      PXC_DISPATCH(KEYMGMT_GET_PARAMS, keymgmt_get_params, getKeyParameters),
      PXC_DISPATCH(KEYMGMT_GETTABLE_PARAMS, keymgmt_gettable_params,
                   (listAsDefault<Type, EVP_KEYMGMT_gettable_params>)),
      PXC_DISPATCH(KEYMGMT_SET_PARAMS, keymgmt_set_params, setKeyParameters),
      PXC_DISPATCH(KEYMGMT_SETTABLE_PARAMS, keymgmt_settable_params,
                   (listAsDefault<Type, EVP_KEYMGMT_settable_params>)),
      PXC_DISPATCH(KEYMGMT_VALIDATE, keymgmt_validate, checkKey),
      PXC_DISPATCH(KEYMGMT_GEN_INIT, keymgmt_gen_init, startGenerating<Type>),
      PXC_DISPATCH(KEYMGMT_GEN_SET_TEMPLATE, keymgmt_gen_set_template, setGenerationTemplate),
      PXC_DISPATCH(KEYMGMT_GEN_SET_PARAMS, keymgmt_gen_set_params, setGenerationOptions),
      PXC_DISPATCH(KEYMGMT_GEN_SETTABLE_PARAMS, keymgmt_gen_settable_params, listGenerationOptions<Type>),
      PXC_DISPATCH(KEYMGMT_GEN, keymgmt_gen, generateKey),
      PXC_DISPATCH(KEYMGMT_GEN_CLEANUP, keymgmt_gen_cleanup, freeGeneration),
      PXC_DISPATCH(KEYMGMT_IMPORT, keymgmt_import, importKey<Type>),
      PXC_DISPATCH(KEYMGMT_IMPORT_TYPES, keymgmt_import_types, listParts<Type>),
      PXC_DISPATCH(KEYMGMT_EXPORT, keymgmt_export, exportKey),
      PXC_DISPATCH(KEYMGMT_EXPORT_TYPES, keymgmt_export_types, listParts<Type>),
      PXC_DISPATCH(KEYMGMT_QUERY_OPERATION_NAME, keymgmt_query_operation_name, operationName<Type>),
      OSSL_DISPATCH{}};
  return {typeName(Type), "provider=pixelcrypt", kFunctions.data(), "a key in the pixelcrypt vault"};
}

}  // namespace

// The manager of P-256 is that of every curve that OpenSSL calls EC.
const OSSL_ALGORITHM* keyManagers() {
  static const std::array kManagers = {keyManager<PXC_VAULT_RSA>(),    keyManager<PXC_VAULT_RSA_PSS>(),
                                       keyManager<PXC_VAULT_P256>(),   keyManager<PXC_VAULT_ED25519>(),
                                       keyManager<PXC_VAULT_X25519>(), OSSL_ALGORITHM{}};
  return kManagers.data();
}

}  // namespace pxc::provider
