// A key as OpenSSL holds it for us: its public half, and the vault's number for the private one.
//
// Our key managers must be called RSA, EC and so on for libssl to accept their keys. Which provider OpenSSL
// picks for such a name is undefined, and changes with its cache. So we can be given any key of these types,
// such as an ephemeral one. The default provider then holds all of it for us, and does all its operations.
#pragma once

#include "vault/modules/provider/provider.h"
#include "vault/protocol/key_types.h"

namespace pxc::provider {

using HostKey = Owned<EVP_PKEY, EVP_PKEY_free>;

struct Key {
  const Provider* provider;
  std::shared_ptr<EVP_PKEY> onHost;  // in the provider's own library; null until it is imported
  std::optional<pxc_vault_key> inVault;
  KeyKind kind{};  // valid only with inVault
};

// OpenSSL's name for the type.
inline const char* typeName(pxc_vault_key_type type) { return vault::keyType(type).openSslName; }

pxc_vault_key_info findKey(const Provider& provider, const std::string& name);

enum class Halves { Public, Both };
// Gives a loader's or decoder's result to OpenSSL, which passes it on to our key manager.
int offerKey(const Provider& provider, const pxc_vault_key_info& found, Halves halves, OSSL_CALLBACK* accept,
             void* argument);
// Returns the key that offerKey() passed to the key manager, or null.
const Key* offeredKey(const void* reference, size_t size);

}  // namespace pxc::provider
