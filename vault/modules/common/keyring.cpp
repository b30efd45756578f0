#include "vault/modules/common/keyring.h"

#include <openssl/x509.h>

#include "base/error.h"
#include "vault/client/check.h"
#include "vault/client/client.h"
#include "vault/modules/common/check.h"
#include "vault/protocol/key_types.h"

namespace pxc::plugin {
namespace {

struct Listing {
  std::vector<pxc_vault_key_info> keys;
  std::exception_ptr failure;
};

void addToListing(const pxc_vault_key_info* key, void* context) noexcept {
  Listing& listing = *static_cast<Listing*>(context);
  try {
    if (vault::keyType(key->type).hasPublicKey()) listing.keys.push_back(*key);
  } catch (...) {
    listing.failure = std::current_exception();
  }
}

}  // namespace

PublicKey publicKeyOf(OSSL_LIB_CTX* library, ByteView subjectPublicKeyInfo) {
  const uint8_t* encoded = subjectPublicKeyInfo.data();
  PublicKey publicKey(d2i_PUBKEY_ex(nullptr, &encoded, std::ssize(subjectPublicKeyInfo), library, nullptr));
  requireOpenSsl(publicKey != nullptr, "read a public key of the vault");
  return publicKey;
}

Keyring::Keyring(const pxc_vault_options* options) {
  pxc_vault* vault = nullptr;
  checkVault(pxc_vault_create(options, &vault));
  vault_.reset(vault);
}

void Keyring::keepConnector() { vault_->keepConnector(); }

pxc_vault_key_info Keyring::find(const std::string& name) const {
  pxc_vault_key_info key{.struct_size = sizeof key};
  checkVault(pxc_vault_find(vault_.get(), name.c_str(), &key));
  if (!vault::keyType(key.type).hasPublicKey())
    fail(PXC_ERROR_UNSUPPORTED, "'{}' is a symmetric key; name a key pair", name);
  return key;
}

std::vector<pxc_vault_key_info> Keyring::list() const {
  Listing listing;
  checkVault(pxc_vault_list(vault_.get(), addToListing, &listing));
  if (listing.failure) std::rethrow_exception(listing.failure);
  return std::move(listing.keys);
}

size_t Keyring::run(const vault::Call& call, pxc_vault_key key, ByteView input, MutableBytes output) const {
  pxc_vault_message message{key, input.data(), input.size(), output.data(), output.size()};
  runBatch(*vault_, call, {&message, 1});
  return message.output_size;
}

}  // namespace pxc::plugin
