#include "vault/algorithms/rsa.h"

#include <openssl/core_names.h>
#include <openssl/err.h>

#include <algorithm>
#include <bit>

#include "base/host_crypto.h"
#include "vault/algorithms/hash.h"

namespace pxc::vault {
namespace {

static_assert(std::endian::native == std::endian::little, "a share's words are copied as bytes");

constexpr int kRadixSquareBitsPerChunk = 520;

void spreadOverShares(const BIGNUM* number, MutableBytes shares, size_t field) {
  Secret whole(shares.size() / sizeof(RsaShare) * kChunkSize);
  const int written = BN_bn2lebinpad(number, whole.bytes().data(), static_cast<int>(whole.view().size()));
  checkOpenSsl(written > 0 ? 1 : 0, "split a key's number");
  for (size_t chunk = 0; chunk < shares.size() / sizeof(RsaShare); ++chunk) {
    copySecret(&shares[chunk * sizeof(RsaShare) + field],
               whole.view().subspan(chunk * kChunkSize, kChunkSize));
  }
}

BigNumber primeOfShares(ByteView shares) {
  Secret whole(shares.size() / sizeof(RsaShare) * kChunkSize);
  for (size_t chunk = 0; chunk < shares.size() / sizeof(RsaShare); ++chunk) {
    copySecret(&whole.bytes()[chunk * kChunkSize],
               shares.subspan(chunk * sizeof(RsaShare) + offsetof(RsaShare, prime), kChunkSize));
  }
  BigNumber prime = secretNumber();
  allocated(BN_lebin2bn(whole.view().data(), static_cast<int>(whole.view().size()), prime.get()));
  return prime;
}

void fillShares(const BIGNUM* prime, const BIGNUM* exponent, MutableBytes shares) {
  const BigNumberScratch scratch(allocated(BN_CTX_secure_new()));
  const BigNumber power = secretNumber();
  const BigNumber radixSquare = secretNumber();
  const auto chunks = static_cast<int>(shares.size() / sizeof(RsaShare));
  checkOpenSsl(BN_set_bit(power.get(), kRadixSquareBitsPerChunk * chunks), "make a power of two");
  checkOpenSsl(BN_mod(radixSquare.get(), power.get(), prime, scratch.get()), "reduce a power of two");
  spreadOverShares(prime, shares, offsetof(RsaShare, prime));
  spreadOverShares(exponent, shares, offsetof(RsaShare, exponent));
  spreadOverShares(radixSquare.get(), shares, offsetof(RsaShare, radixSquare));
}

struct CrtNumbers {
  BigNumber p, q, dp, dq, qInverse;

  Secret material(size_t chunks) const {
    const size_t half = chunks * sizeof(RsaShare);
    Secret shares(2 * half);
    fillShares(p.get(), dp.get(), shares.bytes().first(half));
    spreadOverShares(qInverse.get(), shares.bytes().first(half), offsetof(RsaShare, coefficient));
    fillShares(q.get(), dq.get(), shares.bytes().last(half));
    return shares;
  }
};

template <typename Material>
auto exponentHashIn(Material material) {
  return material.subspan(material.size() / 2 + offsetof(RsaShare, coefficient), sizeof(Digest));
}

// Hashes d exactly as the key has it, since other implementations hash that value, and the primes do not
// determine it.
void hashExponent(const EVP_PKEY* key, const BIGNUM* exponent, MutableBytes hash) {
  Secret bytes(std::max(EVP_PKEY_get_size(key), BN_num_bytes(exponent)));
  BN_bn2binpad(exponent, bytes.bytes().data(), static_cast<int>(bytes.view().size()));
  checkOpenSsl(
      EVP_Digest(bytes.view().data(), bytes.view().size(), hash.data(), nullptr, EVP_sha256(), nullptr),
      "hash a private exponent");
}

BigNumber lessOne(const BigNumber& number) {
  BigNumber less = secretNumber();
  checkOpenSsl(BN_sub(less.get(), number.get(), BN_value_one()), "subtract");
  return less;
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

KeyProperties rsaPropertiesOf(const EVP_PKEY* key, pxc_vault_key_type type) {
  const int bits = EVP_PKEY_get_bits(key);
  if (bits < kMinRsaBits || bits > kMaxRsaBits) refuseKey(fmt::format("an RSA key of {} bits", bits));
  const BigNumber n = numberOf(key, OSSL_PKEY_PARAM_RSA_N);
  const BigNumber e = numberOf(key, OSSL_PKEY_PARAM_RSA_E);
  if (!n || !e || BN_is_odd(n.get()) == 0) {
    fail(PXC_ERROR_FORMAT, "this RSA key is damaged: its modulus is invalid; take another copy of it");
  }
  if (BN_num_bits(e.get()) > 32 || BN_is_odd(e.get()) == 0 || BN_is_one(e.get()) == 1) {
    fail(PXC_ERROR_UNSUPPORTED,
         "an RSA key's public exponent must be odd, at least 3 and below 2^32; make a new key with 65537");
  }
  KeyProperties properties{type, static_cast<uint32_t>(bits), Bytes(divideUp(bits, 8)),
                           static_cast<uint32_t>(BN_get_word(e.get()))};
  BN_bn2bin(n.get(), properties.modulus.data());
  if (type == PXC_VAULT_RSA_PSS) properties.pss = pssLimitsOf(key);
  return properties;
}

ClearKey clearRsa(EVP_PKEY* key, const KeyProperties& properties) {
  if (numberOf(key, OSSL_PKEY_PARAM_RSA_FACTOR3)) {
    fail(PXC_ERROR_UNSUPPORTED,
         "the vault cannot hold a multi-prime RSA key; make a new key with two primes");
  }
  // A prime of any length would keep the check busy for hours.
  for (const char* name : {OSSL_PKEY_PARAM_RSA_FACTOR1, OSSL_PKEY_PARAM_RSA_FACTOR2}) {
    const BigNumber prime = numberOf(key, name);
    if (!prime || BN_num_bits(prime.get()) > static_cast<int>(properties.bits)) {
      fail(PXC_ERROR_FORMAT, "this RSA key is damaged: it lacks its primes; take another copy of it");
    }
  }
  checkConsistency(key);
  Secret material = rsaMaterialOf(key);
  const auto size = static_cast<uint32_t>(material.view().size());
  return {properties.type, rsaBinding(properties.type, size, properties.publicExponent), std::move(material),
          publicKeyOf(key)};
}

std::optional<KeyBinding> rsaBindingFor(const KeyProperties& properties, uint32_t materialSize) {
  if (properties.modulus.size() > materialSize / 4) return std::nullopt;
  return rsaBinding(properties.type, materialSize, properties.publicExponent);
}

}  // namespace

KeyBinding rsaBinding(pxc_vault_key_type type, uint32_t materialSize, uint32_t publicExponent) {
  return {KeyKind::Rsa, keyType(type).uses, materialSize, publicExponent};
}

ClearKey generateRsa(uint32_t bits) {
  if (bits < kMinRsaBits || bits > kMaxRsaBits)
    fail(PXC_ERROR_KEY_SIZE, "an RSA key has {} to {} bits, not {}", kMinRsaBits, kMaxRsaBits, bits);
  const OpenSslKey key(EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", size_t{bits}));
  checkOpenSsl(key ? 1 : 0, "generate an RSA key");
  return clearKeyOf(key.get());
}

OpenSslKey rsaKeyFrom(std::initializer_list<std::pair<const char*, const BIGNUM*>> numbers) {
  const FieldList list(allocated(OSSL_PARAM_BLD_new()));
  for (const auto& [name, number] : numbers) {
    checkOpenSsl(OSSL_PARAM_BLD_push_BN(list.get(), name, number), "take a key's number");
  }
  return keyFromFields("RSA", EVP_PKEY_KEYPAIR, list);
}

Secret rsaMaterialOf(const EVP_PKEY* key) {
  const auto number = [key](const char* name) { return BigNumber(allocated(numberOf(key, name).release())); };
  const CrtNumbers crt{number(OSSL_PKEY_PARAM_RSA_FACTOR1), number(OSSL_PKEY_PARAM_RSA_FACTOR2),
                       number(OSSL_PKEY_PARAM_RSA_EXPONENT1), number(OSSL_PKEY_PARAM_RSA_EXPONENT2),
                       number(OSSL_PKEY_PARAM_RSA_COEFFICIENT1)};
  const int bits = std::max(BN_num_bits(crt.p.get()), BN_num_bits(crt.q.get()));
  const size_t chunks = std::max<size_t>(2, divideUp(bits, uint64_t{8} * kChunkSize));
  if (chunks > kMaxChunks) {
    fail(PXC_ERROR_UNSUPPORTED,
         "this RSA key has a prime of {} bits, and the vault takes up to {}; make a new key", bits,
         8 * kChunkSize * kMaxChunks);
  }
  Secret material = crt.material(chunks);
  hashExponent(key, number(OSSL_PKEY_PARAM_RSA_D).get(), exponentHashIn(material.bytes()));
  return material;
}

ByteView rejectionKeyOf(ByteView material) {
  const ByteView hash = exponentHashIn(material);
  const bool isKnown = CRYPTO_memcmp(hash.data(), Digest().data(), hash.size()) != 0;
  return isKnown ? hash : material.subspan(offsetof(RsaShare, exponent), kChunkSize);
}

OpenSslKey rsaKeyOf(ByteView material, uint32_t publicExponent) {
  const size_t half = material.size() / 2;
  const CrtNumbers crt{primeOfShares(material.first(half)), primeOfShares(material.last(half)),
                       secretNumber(), secretNumber(), secretNumber()};
  const BigNumber pLess = lessOne(crt.p);
  const BigNumber qLess = lessOne(crt.q);
  const BigNumber totient = secretNumber();
  const BigNumber d = secretNumber();
  const BigNumber n(allocated(BN_new()));
  const BigNumber e(allocated(BN_new()));
  const BigNumberScratch scratch(allocated(BN_CTX_secure_new()));
  const bool derived = BN_set_word(e.get(), publicExponent) == 1 &&
                       BN_mul(n.get(), crt.p.get(), crt.q.get(), scratch.get()) == 1 &&
                       BN_is_odd(n.get()) == 1 &&
                       BN_mul(totient.get(), pLess.get(), qLess.get(), scratch.get()) == 1 &&
                       BN_mod_inverse(d.get(), e.get(), totient.get(), scratch.get()) != nullptr &&
                       BN_mod(crt.dp.get(), d.get(), pLess.get(), scratch.get()) == 1 &&
                       BN_mod(crt.dq.get(), d.get(), qLess.get(), scratch.get()) == 1 &&
                       BN_mod_inverse(crt.qInverse.get(), crt.q.get(), crt.p.get(), scratch.get()) != nullptr;
  ERR_clear_error();
  if (!derived) return nullptr;

  Secret expected = crt.material(half / sizeof(RsaShare));
  copySecret(exponentHashIn(expected.bytes()).data(), exponentHashIn(material));
  if (CRYPTO_memcmp(expected.view().data(), material.data(), material.size()) != 0) return nullptr;
  return rsaKeyFrom({{OSSL_PKEY_PARAM_RSA_N, n.get()},
                     {OSSL_PKEY_PARAM_RSA_E, e.get()},
                     {OSSL_PKEY_PARAM_RSA_D, d.get()},
                     {OSSL_PKEY_PARAM_RSA_FACTOR1, crt.p.get()},
                     {OSSL_PKEY_PARAM_RSA_FACTOR2, crt.q.get()},
                     {OSSL_PKEY_PARAM_RSA_EXPONENT1, crt.dp.get()},
                     {OSSL_PKEY_PARAM_RSA_EXPONENT2, crt.dq.get()},
                     {OSSL_PKEY_PARAM_RSA_COEFFICIENT1, crt.qInverse.get()}});
}

constexpr Algorithm kRsaAlgorithm{
    .binding = rsaBindingFor,
    .properties = rsaPropertiesOf,
    .clearKey = clearRsa,
    .privateKey = rsaKeyOf,
    .generateInClient = generateRsa,
};

}  // namespace pxc::vault
