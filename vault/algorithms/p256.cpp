#include "vault/algorithms/p256.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>

#include "base/host_crypto.h"

namespace pxc::vault {
namespace {

FieldList p256Fields() {
  FieldList list(allocated(OSSL_PARAM_BLD_new()));
  checkOpenSsl(OSSL_PARAM_BLD_push_utf8_string(list.get(), OSSL_PKEY_PARAM_GROUP_NAME, "P-256", 0),
               "name a curve");
  return list;
}

void exportNumber(const EVP_PKEY* key, const char* name, MutableBytes to) {
  const BigNumber number = numberOf(key, name);
  const bool fits = number && BN_bn2binpad(number.get(), to.data(), static_cast<int>(to.size())) > 0;
  checkOpenSsl(fits ? 1 : 0, "read a key's number");
}

void exportP256(const EVP_PKEY* key, std::span<uint8_t, 32> scalar, std::span<uint8_t, 64> point) {
  exportNumber(key, OSSL_PKEY_PARAM_PRIV_KEY, scalar);
  exportNumber(key, OSSL_PKEY_PARAM_EC_PUB_X, point.first<32>());
  exportNumber(key, OSSL_PKEY_PARAM_EC_PUB_Y, point.last<32>());
}

OpenSslKey p256KeyFromScalar(ByteView scalar, uint32_t /*publicExponent*/) {
  const BigNumber number = secretNumber();
  allocated(BN_bin2bn(scalar.data(), static_cast<int>(scalar.size()), number.get()));
  const FieldList list = p256Fields();
  checkOpenSsl(OSSL_PARAM_BLD_push_BN(list.get(), OSSL_PKEY_PARAM_PRIV_KEY, number.get()), "take a scalar");
  OpenSslKey key = keyFromFields("EC", EVP_PKEY_KEYPAIR, list);
  if (key && EVP_PKEY_private_check(contextFor(key.get()).get()) == 1) return key;
  ERR_clear_error();
  return nullptr;
}

KeyProperties curvePropertiesOf(const EVP_PKEY* key, pxc_vault_key_type type) {
  const std::optional<std::string> curve = textOfKey(key, OSSL_PKEY_PARAM_GROUP_NAME);
  if (!curve) refuseKey("a key on a curve that has no name");
  const int nid = OBJ_txt2nid(curve->c_str());
  if (nid == NID_X9_62_prime256v1) return {type, 256};
  const char* nistName = EC_curve_nid2nist(nid);
  refuseKey(fmt::format("a key on the curve {}", nistName != nullptr ? nistName : *curve));
}

ClearKey clearP256(EVP_PKEY* key, const KeyProperties& properties) {
  checkConsistency(key);
  Secret scalar(kChunkSize);
  std::array<uint8_t, 64> point{};
  exportP256(key, scalar.bytes().first<kChunkSize>(), point);
  // The public key is re-encoded, since TLS and SSH take neither a compressed point nor explicit curve
  // parameters.
  return {properties.type, p256Binding(), std::move(scalar), p256PublicKey(point)};
}

void generateP256(MutableBytes scalar, std::span<uint8_t, 64> point) {
  const OpenSslKey pair(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  checkOpenSsl(pair ? 1 : 0, "generate a P-256 key");
  exportP256(pair.get(), scalar.first<kChunkSize>(), point);
}

}  // namespace

KeyBinding p256Binding() { return {KeyKind::P256, keyType(PXC_VAULT_P256).uses, kChunkSize}; }

OpenSslKey p256KeyFromPoint(std::span<const uint8_t, 64> point) {
  Bytes encoded = {POINT_CONVERSION_UNCOMPRESSED};
  append(encoded, point);
  const FieldList list = p256Fields();
  checkOpenSsl(
      OSSL_PARAM_BLD_push_octet_string(list.get(), OSSL_PKEY_PARAM_PUB_KEY, encoded.data(), encoded.size()),
      "take a point");
  return keyFromFields("EC", EVP_PKEY_PUBLIC_KEY, list);
}

Bytes p256PublicKey(std::span<const uint8_t, 64> point) {
  const OpenSslKey key = p256KeyFromPoint(point);
  if (!key) fail(PXC_ERROR_FORMAT, "the public key is not a point of P-256");
  return publicKeyOf(key.get());
}

ClearKey clearP256Of(ByteView scalar) {
  const OpenSslKey key = p256KeyFromScalar(scalar, 0);
  if (!key) fail(PXC_ERROR_FORMAT, "the number is not a private key of P-256");
  const Owned<EC_GROUP, EC_GROUP_free> curve(allocated(EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1)));
  const Owned<EC_POINT, EC_POINT_free> point(allocated(EC_POINT_new(curve.get())));
  checkOpenSsl(EC_POINT_mul(curve.get(), point.get(), numberOf(key.get(), OSSL_PKEY_PARAM_PRIV_KEY).get(),
                            nullptr, nullptr, nullptr),
               "derive a public key");
  std::array<uint8_t, 65> encoded{};
  EC_POINT_point2oct(curve.get(), point.get(), POINT_CONVERSION_UNCOMPRESSED, encoded.data(), encoded.size(),
                     nullptr);
  Secret material(kChunkSize);
  exportNumber(key.get(), OSSL_PKEY_PARAM_PRIV_KEY, material.bytes());
  return {PXC_VAULT_P256, p256Binding(), std::move(material), p256PublicKey(std::span(encoded).last<64>())};
}

constexpr Algorithm kP256Algorithm{
    .binding = [](const KeyProperties& /*properties*/,
                  uint32_t /*size*/) { return std::optional(p256Binding()); },
    .properties = curvePropertiesOf,
    .clearKey = clearP256,
    .privateKey = p256KeyFromScalar,
    .generateInEngine = generateP256,
    .encodePublicPoint = p256PublicKey,
};

}  // namespace pxc::vault
