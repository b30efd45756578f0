// The DER in a reference file, which stands in for a private key's file.
//
// Version 1 is SEQUENCE { UTF8String uri, OCTET STRING hash }. A later one has its number first, as an
// INTEGER.
#pragma once

#include "base/bytes.h"

namespace pxc::vault {

constexpr const char* kReferenceLabel = "PIXELCRYPT VAULT KEY";
constexpr const char* kUriScheme = "pixelcrypt";
// With the longest name, each of its DER lengths still takes one byte.
constexpr size_t kMaxReference = 2 + 127;

struct Reference {
  std::string keyName;
  Bytes publicKeyHash;  // SHA-256 of the SubjectPublicKeyInfo
};

Bytes encodeReference(const Reference& reference);
// Returns none unless the DER is a version 1 reference.
std::optional<Reference> parseReference(ByteView der);
// Parses the DER of a PEM block that has kReferenceLabel. Throws PXC_ERROR_VERSION or PXC_ERROR_FORMAT.
Reference requireReference(ByteView der);

}  // namespace pxc::vault
