// The body of a reference file: SEQUENCE { UTF8String uri, OCTET STRING SHA-256 of the SubjectPublicKeyInfo
// }.
#pragma once

#include "vault/provider/key.h"

namespace pxc::provider {

constexpr std::string_view kReferenceLabel = "PIXELCRYPT VAULT KEY";
// With the longest name, each of its DER lengths still takes one byte.
constexpr size_t kLongestReference = 2 + 127;

struct Reference {
  std::string uri;
  Bytes publicKeyHash;
};

std::optional<Reference> parseReference(ByteView der);
// Throws unless the vault has the very key that the reference was made for.
pxc_vault_key_info resolve(const Provider& provider, const Reference& reference);

}  // namespace pxc::provider
