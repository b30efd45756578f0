#include "vault/algorithms/public_key.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/x509.h>

#include <array>

#include "base/error.h"
#include "vault/algorithms/binding.h"
#include "vault/algorithms/hash.h"
#include "vault/algorithms/openssl.h"

namespace pxc::vault {
namespace {

constexpr int kMinRsaBits = 1024;
constexpr int kMaxRsaBits = 8 * PXC_VAULT_MAX_SIGNATURE;

[[noreturn]] void refuseKey(const std::string& what) {
  ERR_clear_error();
  fail(PXC_ERROR_UNSUPPORTED, "the vault cannot hold {}; it takes RSA keys of {} to {} bits and P-256 keys",
       what, kMinRsaBits, kMaxRsaBits);
}

std::optional<std::string> textOfKey(const EVP_PKEY* key, const char* name) {
  std::array<char, 80> text{};
  if (EVP_PKEY_get_utf8_string_param(key, name, text.data(), text.size(), nullptr) != 1) return std::nullopt;
  return text.data();
}

pxc_vault_hash pssHashOf(const EVP_PKEY* key, const char* parameter) {
  const std::string name = textOfKey(key, parameter).value_or("SHA1");  // the default of RFC 4055
  const PaddingHash* hash = paddingHashNamed(name.c_str());
  if (hash == nullptr) {
    fail(PXC_ERROR_UNSUPPORTED, "this RSA-PSS key is tied to {}; the vault has SHA-1, and SHA-224 to SHA-512",
         name);
  }
  return hash->id;
}

std::optional<PssLimits> pssLimitsOf(const EVP_PKEY* key) {
  int saltSize = 0;
  if (EVP_PKEY_get_int_param(key, OSSL_PKEY_PARAM_RSA_PSS_SALTLEN, &saltSize) != 1) return std::nullopt;
  return PssLimits{pssHashOf(key, OSSL_PKEY_PARAM_RSA_DIGEST),
                   pssHashOf(key, OSSL_PKEY_PARAM_RSA_MGF1_DIGEST), static_cast<uint32_t>(saltSize)};
}

PublicFacts rsaFactsOf(const EVP_PKEY* key, pxc_vault_key_type type) {
  const int bits = EVP_PKEY_get_bits(key);
  if (bits < kMinRsaBits || bits > kMaxRsaBits) refuseKey(fmt::format("an RSA key of {} bits", bits));
  const BigNumber n = numberOf(key, OSSL_PKEY_PARAM_RSA_N);
  const BigNumber e = numberOf(key, OSSL_PKEY_PARAM_RSA_E);
  if (!n || !e || BN_is_odd(n.get()) == 0) {
    fail(PXC_ERROR_FORMAT, "this RSA key is damaged: no key has its modulus; take another copy of it");
  }
  if (BN_num_bits(e.get()) > 32 || BN_is_odd(e.get()) == 0 || BN_is_one(e.get()) == 1) {
    fail(PXC_ERROR_UNSUPPORTED,
         "an RSA key's public exponent must be odd, at least 3 and below 2^32; make a new key with 65537");
  }
  PublicFacts facts{type, static_cast<uint32_t>(bits), Bytes(divideUp(bits, 8)),
                    static_cast<uint32_t>(BN_get_word(e.get()))};
  BN_bn2bin(n.get(), facts.modulus.data());
  if (type == PXC_VAULT_RSA_PSS) facts.pss = pssLimitsOf(key);
  return facts;
}

PublicFacts curveFactsOf(const EVP_PKEY* key) {
  const std::optional<std::string> curve = textOfKey(key, OSSL_PKEY_PARAM_GROUP_NAME);
  if (!curve) refuseKey("a key on a curve that has no name");
  const int nid = OBJ_txt2nid(curve->c_str());
  if (nid == NID_X9_62_prime256v1) return {PXC_VAULT_P256, 256};
  const char* nistName = EC_curve_nid2nist(nid);
  refuseKey(fmt::format("a key on the curve {}", nistName != nullptr ? nistName : *curve));
}

std::string typeNameOf(const EVP_PKEY* key) {
  for (const char* spelling : {"Ed25519", "Ed448"}) {
    if (EVP_PKEY_is_a(key, spelling) == 1) return spelling;
  }
  const char* name = EVP_PKEY_get0_type_name(key);
  return name != nullptr ? name : "unknown";
}

// None if the material's size is not one for such a key.
std::optional<KeyBinding> bindingFor(const PublicFacts& facts, uint32_t materialSize) {
  if (facts.type == PXC_VAULT_AES) return aesBinding(facts.bits);
  if (facts.type == PXC_VAULT_P256) return p256Binding();
  if (facts.modulus.size() > materialSize / 4) return std::nullopt;
  return rsaBinding(facts.type, materialSize, facts.publicExponent);
}

}  // namespace

PublicFacts publicFactsOf(const EVP_PKEY* key) {
  if (EVP_PKEY_is_a(key, "RSA") == 1) return rsaFactsOf(key, PXC_VAULT_RSA);
  if (EVP_PKEY_is_a(key, "RSA-PSS") == 1) return rsaFactsOf(key, PXC_VAULT_RSA_PSS);
  if (EVP_PKEY_is_a(key, "EC") == 1) return curveFactsOf(key);
  refuseKey("a key of the type " + typeNameOf(key));
}

PublicFacts publicFactsOf(ByteView publicKey) {
  const uint8_t* next = publicKey.data();
  const bool fits = !publicKey.empty() && publicKey.size() <= PXC_VAULT_MAX_PUBLIC_KEY;
  const OpenSslKey key(fits ? d2i_PUBKEY(nullptr, &next, static_cast<long>(publicKey.size())) : nullptr);
  ERR_clear_error();
  if (!key || next != publicKey.data() + publicKey.size()) {
    fail(PXC_ERROR_FORMAT, "the public key is not a SubjectPublicKeyInfo of up to {} bytes",
         PXC_VAULT_MAX_PUBLIC_KEY);
  }
  return publicFactsOf(key.get());
}

PublicFacts publicFactsOf(pxc_vault_key_type type, const KeyBinding& binding, ByteView publicKey) {
  if (isPossible(binding)) {
    const bool isAes = binding.kind == KeyKind::Aes && publicKey.empty();
    PublicFacts facts = isAes ? PublicFacts{PXC_VAULT_AES, 8 * binding.size} : publicFactsOf(publicKey);
    const std::optional<KeyBinding> wanted = bindingFor(facts, binding.size);
    if (facts.type == type && wanted && wanted->kind == binding.kind && wanted->uses == binding.uses &&
        wanted->publicExponent == binding.publicExponent) {
      return facts;
    }
  }
  fail(PXC_ERROR_FORMAT, "the key's type, uses, size and public key do not belong together");
}

Bytes p256PublicKey(std::span<const uint8_t, 64> point) {
  const OpenSslKey key = p256KeyFromPoint(point);
  if (!key) fail(PXC_ERROR_FORMAT, "the public key is not a point of P-256");
  return publicKeyOf(key.get());
}

}  // namespace pxc::vault
