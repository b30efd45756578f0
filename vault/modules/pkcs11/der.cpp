#include "vault/modules/pkcs11/der.h"

#include <openssl/asn1.h>
#include <openssl/objects.h>

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "vault/modules/pkcs11/curves.h"

namespace pxc::pkcs11 {
namespace {

constexpr uint8_t kSequence = V_ASN1_CONSTRUCTED | V_ASN1_SEQUENCE;
constexpr uint8_t kCertificateVersion = V_ASN1_CONTEXT_SPECIFIC | V_ASN1_CONSTRUCTED;

[[noreturn]] void failMalformed() { fail(PXC_ERROR_FORMAT, "its DER is malformed"); }

// Takes an element off the front, and returns its contents.
ByteView takeContents(ByteView& der, uint8_t identifier) {
  const uint8_t* contents = der.data();
  long size = 0;
  int tag = 0;
  int tagClass = 0;
  constexpr int kMalformedOrIndefinite = 0x81;
  if (der.empty() || der[0] != identifier ||
      (ASN1_get_object(&contents, &size, &tag, &tagClass, std::ssize(der)) & kMalformedOrIndefinite) != 0)
    failMalformed();
  der = der.subspan(contents - der.data() + size);
  return viewOf(contents, size);
}

ByteView takeWhole(ByteView& der, uint8_t identifier) {
  const ByteView before = der;
  takeContents(der, identifier);
  return before.first(before.size() - der.size());
}

// Leaves out the zero that is a number's sign, or a bit string's count of unused bits.
ByteView takeUnsigned(ByteView& der, uint8_t identifier) {
  const ByteView number = takeContents(der, identifier);
  if (number.empty() || (number[0] == 0 && number.size() == 1)) failMalformed();
  return number.subspan(number[0] == 0 ? 1 : 0);
}

ByteView identifierOf(int nid) {
  const ASN1_OBJECT* object = OBJ_nid2obj(nid);
  return viewOf(OBJ_get0_data(object), OBJ_length(object));
}

}  // namespace

PublicKeyParts partsOfPublicKey(ByteView subjectPublicKeyInfo) {
  ByteView fields = takeContents(subjectPublicKeyInfo, kSequence);
  ByteView algorithm = takeContents(fields, kSequence);
  ByteView key = takeUnsigned(fields, V_ASN1_BIT_STRING);
  const auto isA = [name = takeContents(algorithm, V_ASN1_OBJECT)](int nid) {
    return std::ranges::equal(name, identifierOf(nid));
  };
  for (const Curve& curve : curves()) {
    const bool isNamed = curve.keyType == CKK_EC ? isA(NID_X9_62_id_ecPublicKey) &&
                                                       std::ranges::equal(algorithm, curve.parameters())
                                                 : isA(curve.nid);
    if (isNamed && key.size() == curve.pointSize)
      return {.type = curve.type, .bits = curve.bits, .point = key};
  }
  if (!isA(NID_rsaEncryption) && !isA(NID_rsassaPss))
    fail(PXC_ERROR_FORMAT, "its type has no PKCS#11 object");
  key = takeContents(key, kSequence);
  const ByteView modulus = takeUnsigned(key, V_ASN1_INTEGER);
  return {isA(NID_rsassaPss) ? PXC_VAULT_RSA_PSS : PXC_VAULT_RSA,
          static_cast<uint32_t>(8 * modulus.size() - std::countl_zero(modulus[0])), modulus,
          takeUnsigned(key, V_ASN1_INTEGER)};
}

CertificateParts partsOfCertificate(ByteView der) {
  ByteView certificate = takeContents(der, kSequence);
  ByteView fields = takeContents(certificate, kSequence);
  if (!der.empty()) failMalformed();
  if (!fields.empty() && fields[0] == kCertificateVersion) takeContents(fields, kCertificateVersion);
  CertificateParts parts{.serialNumber = takeWhole(fields, V_ASN1_INTEGER)};
  takeContents(fields, kSequence);
  parts.issuer = takeWhole(fields, kSequence);
  takeContents(fields, kSequence);
  parts.subject = takeWhole(fields, kSequence);
  parts.publicKey = takeWhole(fields, kSequence);
  return parts;
}

}  // namespace pxc::pkcs11
