#include "vault/algorithms/openssl.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/param_build.h>
#include <openssl/x509.h>

#include "base/host_crypto.h"

namespace pxc::vault {
namespace {

using FieldList = Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free>;

OpenSslKey keyFromFields(const char* type, int parts, const FieldList& list) {
  const Owned<OSSL_PARAM, OSSL_PARAM_free> fields(allocated(OSSL_PARAM_BLD_to_param(list.get())));
  const OpenSslKeyContext context(allocated(EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr)));
  checkOpenSsl(EVP_PKEY_fromdata_init(context.get()), "start on a key");
  EVP_PKEY* key = nullptr;
  if (EVP_PKEY_fromdata(context.get(), &key, parts, fields.get()) != 1) ERR_clear_error();
  return OpenSslKey(key);
}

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

}  // namespace

BigNumber secretNumber() {
  BigNumber number(allocated(BN_secure_new()));
  BN_set_flags(number.get(), BN_FLG_CONSTTIME);
  return number;
}

BigNumber numberOf(const EVP_PKEY* key, const char* name) {
  BigNumber number = secretNumber();
  BIGNUM* place = number.get();
  if (EVP_PKEY_get_bn_param(key, name, &place) == 1) return number;
  ERR_clear_error();
  return nullptr;
}

OpenSslKeyContext contextFor(EVP_PKEY* key) {
  return OpenSslKeyContext(allocated(EVP_PKEY_CTX_new_from_pkey(nullptr, key, nullptr)));
}

OpenSslKey rsaKeyFrom(std::initializer_list<std::pair<const char*, const BIGNUM*>> numbers) {
  const FieldList list(allocated(OSSL_PARAM_BLD_new()));
  for (const auto& [name, number] : numbers) {
    checkOpenSsl(OSSL_PARAM_BLD_push_BN(list.get(), name, number), "take a key's number");
  }
  return keyFromFields("RSA", EVP_PKEY_KEYPAIR, list);
}

OpenSslKey p256KeyFromScalar(ByteView scalar) {
  const BigNumber number = secretNumber();
  allocated(BN_bin2bn(scalar.data(), static_cast<int>(scalar.size()), number.get()));
  const FieldList list = p256Fields();
  checkOpenSsl(OSSL_PARAM_BLD_push_BN(list.get(), OSSL_PKEY_PARAM_PRIV_KEY, number.get()), "take a scalar");
  OpenSslKey key = keyFromFields("EC", EVP_PKEY_KEYPAIR, list);
  if (key && EVP_PKEY_private_check(contextFor(key.get()).get()) == 1) return key;
  ERR_clear_error();
  return nullptr;
}

OpenSslKey p256KeyFromPoint(std::span<const uint8_t, 64> point) {
  Bytes encoded = {POINT_CONVERSION_UNCOMPRESSED};
  append(encoded, point);
  const FieldList list = p256Fields();
  checkOpenSsl(
      OSSL_PARAM_BLD_push_octet_string(list.get(), OSSL_PKEY_PARAM_PUB_KEY, encoded.data(), encoded.size()),
      "take a point");
  return keyFromFields("EC", EVP_PKEY_PUBLIC_KEY, list);
}

Bytes publicKeyOf(const EVP_PKEY* key) {
  const int size = i2d_PUBKEY(key, nullptr);
  checkOpenSsl(size > 0 ? 1 : 0, "measure a public key");
  Bytes encoded(size);
  uint8_t* next = encoded.data();
  checkOpenSsl(i2d_PUBKEY(key, &next) == size ? 1 : 0, "encode a public key");
  return encoded;
}

void exportP256(const EVP_PKEY* key, std::span<uint8_t, 32> scalar, std::span<uint8_t, 64> point) {
  exportNumber(key, OSSL_PKEY_PARAM_PRIV_KEY, scalar);
  exportNumber(key, OSSL_PKEY_PARAM_EC_PUB_X, point.first<32>());
  exportNumber(key, OSSL_PKEY_PARAM_EC_PUB_Y, point.last<32>());
}

}  // namespace pxc::vault
