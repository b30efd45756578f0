#include "vault/client/reference.h"

#include <openssl/asn1.h>
#include <openssl/sha.h>

#include "base/error.h"
#include "vault/protocol/der.h"
#include "vault/protocol/text.h"

namespace pxc::vault {
namespace {

constexpr uint8_t kSequence = V_ASN1_SEQUENCE | V_ASN1_CONSTRUCTED;
constexpr uint64_t kReferenceVersion = 1;

std::string uriPrefix() { return std::string(kUriScheme) + ':'; }

// A later version's sequence may be of any length.
uint64_t versionOf(ByteView der) {
  if (der.size() < 2 || der[0] != kSequence) return kReferenceVersion;
  const size_t headerSize = der[1] > 127 ? 2 + der[1] % 128 : 2;
  ByteView fields = der.subspan(std::min(headerSize, der.size()));
  const std::optional<ByteView> number = takeElement(fields, V_ASN1_INTEGER);
  return number && number->size() <= 2 ? readBigEndian(*number) : kReferenceVersion;
}

}  // namespace

Bytes encodeReference(const Reference& reference) {
  Bytes fields = derElement(V_ASN1_UTF8STRING, viewOf(uriPrefix() + reference.keyName));
  append(fields, derElement(V_ASN1_OCTET_STRING, reference.publicKeyHash));
  return derElement(kSequence, fields);
}

std::optional<Reference> parseReference(ByteView der) {
  std::optional<ByteView> fields = takeElement(der, kSequence);
  if (!fields || !der.empty()) return std::nullopt;
  const std::optional<ByteView> uri = takeElement(*fields, V_ASN1_UTF8STRING);
  const std::optional<ByteView> hash = takeElement(*fields, V_ASN1_OCTET_STRING);
  if (!uri || !hash || hash->size() != SHA256_DIGEST_LENGTH || !fields->empty()) return std::nullopt;
  std::string name(uri->begin(), uri->end());
  if (!name.starts_with(uriPrefix())) return std::nullopt;
  name.erase(0, uriPrefix().size());
  if (!isKeyName(name)) return std::nullopt;
  return Reference{name, {hash->begin(), hash->end()}};
}

Reference requireReference(ByteView der) {
  if (const uint64_t version = versionOf(der); version > kReferenceVersion) {
    fail(PXC_ERROR_VERSION,
         "the reference file has version {}, and this release reads up to {}; upgrade pixelcrypt", version,
         kReferenceVersion);
  }
  if (std::optional<Reference> reference = parseReference(der)) return std::move(*reference);
  fail(PXC_ERROR_FORMAT,
       "the reference file is damaged; have 'pixelcrypt-vault reference' write the key's file again");
}

}  // namespace pxc::vault
