#include "vault/algorithms/openssl.h"

#include <openssl/err.h>
#include <openssl/x509.h>

#include <array>

#include "base/host_crypto.h"

namespace pxc::vault {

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

std::optional<std::string> textOfKey(const EVP_PKEY* key, const char* name) {
  std::array<char, 80> text{};
  if (EVP_PKEY_get_utf8_string_param(key, name, text.data(), text.size(), nullptr) != 1) return std::nullopt;
  return text.data();
}

OpenSslKey keyFromFields(const char* type, int parts, const FieldList& list) {
  const Owned<OSSL_PARAM, OSSL_PARAM_free> fields(allocated(OSSL_PARAM_BLD_to_param(list.get())));
  const OpenSslKeyContext context(allocated(EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr)));
  checkOpenSsl(EVP_PKEY_fromdata_init(context.get()), "start on a key");
  EVP_PKEY* key = nullptr;
  if (EVP_PKEY_fromdata(context.get(), &key, parts, fields.get()) != 1) ERR_clear_error();
  return OpenSslKey(key);
}

Bytes publicKeyOf(const EVP_PKEY* key) {
  const int size = i2d_PUBKEY(key, nullptr);
  checkOpenSsl(size > 0 ? 1 : 0, "measure a public key");
  Bytes encoded(size);
  uint8_t* next = encoded.data();
  checkOpenSsl(i2d_PUBKEY(key, &next) == size ? 1 : 0, "encode a public key");
  return encoded;
}

}  // namespace pxc::vault
