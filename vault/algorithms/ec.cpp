#include "vault/algorithms/ec.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>

#include "base/host_crypto.h"

namespace pxc::vault {
namespace {

FieldList fieldsOf(const EcCurve& curve) {
  FieldList list(allocated(OSSL_PARAM_BLD_new()));
  checkOpenSsl(OSSL_PARAM_BLD_push_utf8_string(list.get(), OSSL_PKEY_PARAM_GROUP_NAME, curve.name, 0),
               "name a curve");
  return list;
}

void exportNumber(const EVP_PKEY* key, const char* name, MutableBytes to) {
  const BigNumber number = numberOf(key, name);
  const bool fits = number && BN_bn2binpad(number.get(), to.data(), static_cast<int>(to.size())) > 0;
  checkOpenSsl(fits ? 1 : 0, "read a key's number");
}

void exportPair(const EVP_PKEY* key, MutableBytes scalar, MutableBytes point) {
  exportNumber(key, OSSL_PKEY_PARAM_PRIV_KEY, scalar);
  exportNumber(key, OSSL_PKEY_PARAM_EC_PUB_X, point.first(scalar.size()));
  exportNumber(key, OSSL_PKEY_PARAM_EC_PUB_Y, point.subspan(scalar.size(), scalar.size()));
}

OpenSslKey keyFromScalar(const EcCurve& curve, ByteView scalar) {
  const BigNumber number = secretNumber();
  allocated(BN_bin2bn(scalar.data(), static_cast<int>(scalar.size()), number.get()));
  const FieldList list = fieldsOf(curve);
  checkOpenSsl(OSSL_PARAM_BLD_push_BN(list.get(), OSSL_PKEY_PARAM_PRIV_KEY, number.get()), "take a scalar");
  OpenSslKey key = keyFromFields("EC", EVP_PKEY_KEYPAIR, list);
  if (key && EVP_PKEY_private_check(contextFor(key.get()).get()) == 1) return key;
  ERR_clear_error();
  return nullptr;
}

KeyProperties curvePropertiesOf(const EVP_PKEY* key, pxc_vault_key_type /*type*/) {
  const std::optional<std::string> name = textOfKey(key, OSSL_PKEY_PARAM_GROUP_NAME);
  if (!name) refuseKey("a key on a curve that has no name");
  const int nid = OBJ_txt2nid(name->c_str());
  for (const EcCurve& curve : kEcCurves) {
    if (curve.nid == nid) return {curve.type, 8 * curve.size};
  }
  const char* nistName = EC_curve_nid2nist(nid);
  refuseKey(fmt::format("a key on the curve {}", nistName != nullptr ? nistName : *name));
}

ClearKey clearPair(const EcCurve& curve, EVP_PKEY* key) {
  checkConsistency(key);
  Secret scalar(curve.size);
  Bytes point(size_t{2} * curve.size);
  exportPair(key, scalar.bytes(), point);
  // The public key is re-encoded, since TLS and SSH take neither a compressed point nor explicit curve
  // parameters.
  return {curve.type, curve.binding(), std::move(scalar), curve.publicKey(point)};
}

template <const EcCurve& Curve>
constexpr Algorithm algorithmOn() {
  return {
      .binding = [](const KeyProperties& /*properties*/,
                    uint32_t /*size*/) { return std::optional(Curve.binding()); },
      .properties = curvePropertiesOf,
      .clearKey = [](EVP_PKEY* key, const KeyProperties& /*properties*/) { return clearPair(Curve, key); },
      .privateKey = [](ByteView scalar, uint32_t /*publicExponent*/) { return keyFromScalar(Curve, scalar); },
      .generateInEngine =
          [](MutableBytes scalar, MutableBytes point) {
            const OpenSslKey pair(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", Curve.name));
            checkOpenSsl(pair ? 1 : 0, "generate a key");
            exportPair(pair.get(), scalar, point);
          },
      .encodePublicPoint =
          [](ByteView point) { return Curve.publicKey(point.first(size_t{2} * Curve.size)); },
  };
}

}  // namespace

KeyBinding EcCurve::binding() const { return {keyType(type).kind, keyType(type).uses, size}; }

OpenSslKey EcCurve::keyFromPoint(ByteView point) const {
  Bytes encoded = {POINT_CONVERSION_UNCOMPRESSED};
  append(encoded, point);
  const FieldList list = fieldsOf(*this);
  checkOpenSsl(
      OSSL_PARAM_BLD_push_octet_string(list.get(), OSSL_PKEY_PARAM_PUB_KEY, encoded.data(), encoded.size()),
      "take a point");
  return keyFromFields("EC", EVP_PKEY_PUBLIC_KEY, list);
}

Bytes EcCurve::publicKey(ByteView point) const {
  const OpenSslKey key = keyFromPoint(point);
  if (!key) fail(PXC_ERROR_FORMAT, "the public key is not a point of {}", name);
  return publicKeyOf(key.get());
}

ClearKey EcCurve::clearKey(ByteView scalar) const {
  const OpenSslKey key = keyFromScalar(*this, scalar);
  if (!key) fail(PXC_ERROR_FORMAT, "the number is not a private key of {}", name);
  const Owned<EC_GROUP, EC_GROUP_free> group(allocated(EC_GROUP_new_by_curve_name(nid)));
  const Owned<EC_POINT, EC_POINT_free> point(allocated(EC_POINT_new(group.get())));
  checkOpenSsl(EC_POINT_mul(group.get(), point.get(), numberOf(key.get(), OSSL_PKEY_PARAM_PRIV_KEY).get(),
                            nullptr, nullptr, nullptr),
               "derive a public key");
  Bytes encoded(1 + size_t{2} * size);
  EC_POINT_point2oct(group.get(), point.get(), POINT_CONVERSION_UNCOMPRESSED, encoded.data(), encoded.size(),
                     nullptr);
  Secret material(size);
  exportNumber(key.get(), OSSL_PKEY_PARAM_PRIV_KEY, material.bytes());
  return {type, binding(), std::move(material), publicKey(ByteView(encoded).subspan(1))};
}

const EcCurve* findEcCurve(KeyKind kind) {
  for (const EcCurve& curve : kEcCurves) {
    if (keyType(curve.type).kind == kind) return &curve;
  }
  return nullptr;
}

constexpr Algorithm kP256Algorithm = algorithmOn<kP256>();
constexpr Algorithm kP384Algorithm = algorithmOn<kP384>();

}  // namespace pxc::vault
