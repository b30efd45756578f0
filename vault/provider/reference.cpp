#include "vault/provider/reference.h"

#include <openssl/asn1.h>
#include <openssl/sha.h>

#include "core/error.h"
#include "vault/plugin/hashes.h"

namespace pxc::provider {
namespace {

// Takes an element of that tag off the front, and returns its contents.
std::optional<ByteView> takeElement(ByteView& der, uint8_t tag) {
  if (der.size() < 2 || der[0] != tag || der[1] > 127 || der[1] > der.size() - 2) return std::nullopt;
  const ByteView contents = der.subspan(2, der[1]);
  der = der.subspan(2 + contents.size());
  return contents;
}

}  // namespace

std::optional<Reference> parseReference(ByteView der) {
  std::optional<ByteView> fields = takeElement(der, V_ASN1_SEQUENCE | V_ASN1_CONSTRUCTED);
  if (!fields || !der.empty()) return std::nullopt;
  const std::optional<ByteView> uri = takeElement(*fields, V_ASN1_UTF8STRING);
  const std::optional<ByteView> hash = takeElement(*fields, V_ASN1_OCTET_STRING);
  if (!uri || !hash || hash->size() != SHA256_DIGEST_LENGTH || !fields->empty()) return std::nullopt;
  Reference reference{{uri->begin(), uri->end()}, {hash->begin(), hash->end()}};
  if (!reference.uri.starts_with(std::string(kProviderName) + ':')) return std::nullopt;
  return reference;
}

pxc_vault_key_info resolve(const Provider& provider, const Reference& reference) {
  const pxc_vault_key_info found = findKey(provider, reference.uri);
  plugin::Hasher hasher(provider.library(), plugin::nameOf(PXC_VAULT_SHA256));
  hasher.update(plugin::encodedPublicKey(found));
  if (hasher.finish() != reference.publicKeyHash) {
    fail(PXC_ERROR_WRONG_KEY,
         "the vault's key '{0}' is not the one that this reference file was made for; check the socket, or "
         "write "
         "a new file with 'pixelcrypt-vault reference --name {0}'",
         found.name);
  }
  return found;
}

}  // namespace pxc::provider
