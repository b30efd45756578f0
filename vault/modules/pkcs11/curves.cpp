#include "vault/modules/pkcs11/curves.h"

#include <openssl/objects.h>

#include <array>

#include "base/error.h"
#include "base/owned.h"
#include "vault/protocol/der.h"

namespace pxc::pkcs11 {
namespace {

constexpr auto kCurves = std::to_array<Curve>({
    {PXC_VAULT_P256, 256, 65, CKK_EC, CKM_EC_KEY_PAIR_GEN, NID_X9_62_prime256v1},
    {PXC_VAULT_P384, 384, 97, CKK_EC, CKM_EC_KEY_PAIR_GEN, NID_secp384r1},
    {PXC_VAULT_ED25519, 256, 32, CKK_EC_EDWARDS, CKM_EC_EDWARDS_KEY_PAIR_GEN, NID_ED25519, "edwards25519",
     "1.3.6.1.4.1.11591.15.1"},
    {PXC_VAULT_X25519, 256, 32, kMontgomeryKeyType, kMontgomeryKeyPairGen, NID_X25519, "curve25519",
     "1.3.6.1.4.1.3029.1.5.1"},
});

Bytes identifierInDer(const ASN1_OBJECT* object) {
  return vault::derElement(V_ASN1_OBJECT, viewOf(OBJ_get0_data(object), OBJ_length(object)));
}

bool isNamedBy(const Curve& curve, ByteView parameters) {
  if (std::ranges::equal(parameters, curve.parameters())) return true;
  if (curve.name == nullptr) return false;
  const Owned<ASN1_OBJECT, ASN1_OBJECT_free> other(allocated(OBJ_txt2obj(curve.otherIdentifier, 1)));
  return std::ranges::equal(parameters, identifierInDer(other.get())) ||
         std::ranges::equal(parameters,
                            vault::derElement(V_ASN1_PRINTABLESTRING, viewOf(std::string_view(curve.name))));
}

}  // namespace

Bytes Curve::parameters() const { return identifierInDer(OBJ_nid2obj(nid)); }

std::optional<ByteView> Curve::pointIn(ByteView given) const {
  if (given.size() == pointSize) return given;
  const std::optional<ByteView> point = vault::takeElement(given, V_ASN1_OCTET_STRING);
  return point && point->size() == pointSize && given.empty() ? point : std::nullopt;
}

std::span<const Curve> curves() { return kCurves; }

const Curve* findCurve(pxc_vault_key_type type) {
  const auto* found = std::ranges::find(kCurves, type, &Curve::type);
  return found != kCurves.end() ? found : nullptr;
}

const Curve& curveNamed(ByteView parameters, CK_KEY_TYPE keyType) {
  for (const Curve& curve : kCurves) {
    if (curve.keyType == keyType && isNamedBy(curve, parameters)) return curve;
  }
  throw Refusal(CKR_CURVE_NOT_SUPPORTED);
}

}  // namespace pxc::pkcs11
