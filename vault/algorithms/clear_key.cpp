#include "vault/algorithms/clear_key.h"

#include <openssl/core_names.h>
#include <openssl/err.h>

#include "base/error.h"
#include "base/host_crypto.h"
#include "vault/algorithms/public_key.h"
#include "vault/algorithms/rsa_material.h"

namespace pxc::vault {
namespace {

void checkConsistency(EVP_PKEY* key) {
  if (EVP_PKEY_check(contextFor(key).get()) == 1) return;
  ERR_clear_error();
  fail(PXC_ERROR_FORMAT, "this key is damaged: its numbers do not belong together; take another copy of it");
}

ClearKey clearP256(EVP_PKEY* key) {
  checkConsistency(key);
  Secret scalar(kChunkSize);
  std::array<uint8_t, 64> point{};
  exportP256(key, scalar.bytes().first<kChunkSize>(), point);
  // Made anew, since TLS and SSH take neither a compressed point nor a curve that is spelled out.
  return {PXC_VAULT_P256, p256Binding(), std::move(scalar), p256PublicKey(point)};
}

ClearKey clearRsa(EVP_PKEY* key, const PublicFacts& facts) {
  if (numberOf(key, OSSL_PKEY_PARAM_RSA_FACTOR3)) {
    fail(PXC_ERROR_UNSUPPORTED,
         "the vault cannot hold a multi-prime RSA key; make a new key with two primes");
  }
  // A prime of any length would keep the check busy for hours.
  for (const char* name : {OSSL_PKEY_PARAM_RSA_FACTOR1, OSSL_PKEY_PARAM_RSA_FACTOR2}) {
    const BigNumber prime = numberOf(key, name);
    if (!prime || BN_num_bits(prime.get()) > static_cast<int>(facts.bits)) {
      fail(PXC_ERROR_FORMAT, "this RSA key is damaged: it lacks its primes; take another copy of it");
    }
  }
  checkConsistency(key);
  Secret material = rsaMaterialOf(key);
  const auto size = static_cast<uint32_t>(material.view().size());
  return {facts.type, rsaBinding(facts.type, size, facts.publicExponent), std::move(material),
          publicKeyOf(key)};
}

}  // namespace

ClearKey clearKeyOf(EVP_PKEY* key) {
  const PublicFacts facts = publicFactsOf(key);
  return facts.type == PXC_VAULT_P256 ? clearP256(key) : clearRsa(key, facts);
}

ClearKey generateRsa(uint32_t bits) {
  if (bits < 2048 || bits > 4096)
    fail(PXC_ERROR_KEY_SIZE, "a new RSA key has 2048 to 4096 bits, not {}", bits);
  const OpenSslKey key(EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", size_t{bits}));
  checkOpenSsl(key ? 1 : 0, "generate an RSA key");
  return clearKeyOf(key.get());
}

}  // namespace pxc::vault
