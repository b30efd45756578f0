// Reads public keys and certificates. It does not use EVP, whose keys behave otherwise once the program has
// made an engine its default. The results point into the input. Failures throw PXC_ERROR_FORMAT.
#pragma once

#include <pixelcrypt/vault.h>

#include "base/bytes.h"

namespace pxc::pkcs11 {

struct PublicKeyParts {
  pxc_vault_key_type type;
  uint32_t bits;
  ByteView modulus{};
  ByteView exponent{};
  ByteView point{};
};

// Each is a whole element, with its tag and length.
struct CertificateParts {
  ByteView serialNumber;
  ByteView issuer;
  ByteView subject;
  ByteView publicKey;
};

PublicKeyParts partsOfPublicKey(ByteView subjectPublicKeyInfo);
CertificateParts partsOfCertificate(ByteView der);

}  // namespace pxc::pkcs11
