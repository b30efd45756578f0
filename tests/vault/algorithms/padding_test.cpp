#include "vault/algorithms/padding.h"

#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/rsa.h>
#include <algorithm>

#include <cstring>
#include <set>

#include "tests/vault/store/support.h"
#include "vault/algorithms/algorithm.h"
#include "vault/engine/software/loaded_key.h"

namespace pxc::test {
namespace {

using namespace vault;

constexpr std::array kEveryHash = {PXC_VAULT_SHA1, PXC_VAULT_SHA224, PXC_VAULT_SHA256, PXC_VAULT_SHA384,
                                   PXC_VAULT_SHA512};

const EVP_MD* methodOf(pxc_vault_hash hash) {
  return std::array<const EVP_MD*, 6>{nullptr,      EVP_sha1(),   EVP_sha224(),
                                      EVP_sha256(), EVP_sha384(), EVP_sha512()}
      .at(hash);
}

Bytes digestFor(pxc_vault_hash hash, uint64_t seed) {
  return randomBytes(EVP_MD_get_size(methodOf(hash)), seed);
}

pxc_vault_signing pss(pxc_vault_hash hash, pxc_vault_hash mgf1Hash, int32_t saltSize) {
  return {sizeof(pxc_vault_signing), PXC_VAULT_RSA_PSS_SIGNATURE, hash, mgf1Hash, saltSize};
}

// One key, both in the vault's form and in OpenSSL's.
struct ReferenceKey {
  explicit ReferenceKey(EVP_PKEY* made)
      : original(made),
        clear(clearKeyOf(made)),
        properties(keyPropertiesOf(clear.publicKey)),
        loaded(clear.binding, clear.material.view()) {}
  explicit ReferenceKey(size_t rsaBits) : ReferenceKey(EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", rsaBits)) {}

  // The item is not zeroed, since a slot's memory is not.
  Bytes usedItem() const {
    return Bytes(properties.type == PXC_VAULT_P256 ? 64 : clear.binding.size / 4, 0xa5);
  }  // NOLINT(modernize-return-braced-init-list)

  Bytes sign(const pxc_vault_signing& signing, ByteView digest) const {
    Bytes item = usedItem();
    REQUIRE(encodeDigest(properties, signing, digest, item).status == PXC_OK);
    if (properties.type != PXC_VAULT_P256) {
      REQUIRE(loaded.apply(VaultOperation::RsaSign, item) == ItemStatus::Done);
      return {item.end() - std::ssize(properties.modulus), item.end()};
    }
    REQUIRE(loaded.apply(VaultOperation::EcdsaSign, item) == ItemStatus::Done);
    Bytes der(kMaxEcdsaDerSize);
    der.resize(encodeEcdsaDer(ByteView(item).first<64>(), MutableBytes(der).first<kMaxEcdsaDerSize>()));
    return der;
  }

  bool verifies(const pxc_vault_signing& signing, ByteView digest, ByteView signature) const {
    const OpenSslKeyContext context = contextFor(original.get());
    EVP_PKEY_verify_init(context.get());
    if (signing.hash != PXC_VAULT_NO_HASH)
      EVP_PKEY_CTX_set_signature_md(context.get(), methodOf(signing.hash));
    if (signing.scheme == PXC_VAULT_RSA_PSS_SIGNATURE) {
      EVP_PKEY_CTX_set_rsa_padding(context.get(), RSA_PKCS1_PSS_PADDING);
      if (signing.mgf1_hash != PXC_VAULT_NO_HASH)
        EVP_PKEY_CTX_set_rsa_mgf1_md(context.get(), methodOf(signing.mgf1_hash));
      // OpenSSL's -2 would take a salt of any size.
      const int size =
          signing.salt_size == PXC_VAULT_SALT_LONGEST ? longestSalt(signing.hash) : signing.salt_size;
      EVP_PKEY_CTX_set_rsa_pss_saltlen(context.get(), size);
    }
    return EVP_PKEY_verify(context.get(), signature.data(), signature.size(), digest.data(), digest.size()) ==
           1;
  }

  int longestSalt(pxc_vault_hash hash) const {
    return static_cast<int>(divideUp(properties.bits - 1, 8)) - EVP_MD_get_size(methodOf(hash)) - 2;
  }

  Bytes encrypt(const pxc_vault_oaep& oaep, ByteView plaintext) const {
    const OpenSslKeyContext context = contextFor(original.get());
    EVP_PKEY_encrypt_init(context.get());
    EVP_PKEY_CTX_set_rsa_padding(context.get(), RSA_PKCS1_OAEP_PADDING);
    EVP_PKEY_CTX_set_rsa_oaep_md(context.get(), methodOf(oaep.hash));
    if (oaep.mgf1_hash != PXC_VAULT_NO_HASH)
      EVP_PKEY_CTX_set_rsa_mgf1_md(context.get(), methodOf(oaep.mgf1_hash));
    if (oaep.label_size > 0) {
      EVP_PKEY_CTX_set0_rsa_oaep_label(context.get(), OPENSSL_memdup(oaep.label, oaep.label_size),
                                       static_cast<int>(oaep.label_size));
    }
    Bytes ciphertext(properties.modulus.size());
    size_t size = ciphertext.size();
    REQUIRE(EVP_PKEY_encrypt(context.get(), ciphertext.data(), &size, plaintext.data(), plaintext.size()) ==
            1);
    return ciphertext;
  }

  std::optional<Bytes> decrypt(const pxc_vault_oaep& oaep, ByteView ciphertext) const {
    Bytes item = usedItem();
    if (const pxc_status status = encodeCiphertext(properties, oaep, ciphertext, item).status;
        status != PXC_OK) {
      CHECK(status == PXC_ERROR_PADDING);
      return std::nullopt;
    }
    REQUIRE(loaded.apply(VaultOperation::RsaDecrypt, item) == ItemStatus::Done);
    const std::optional<size_t> size = removeOaep(properties, oaep, item);
    CHECK(ERR_peek_error() == 0);
    CHECK(std::none_of(item.data() + size.value_or(0), item.data() + item.size(), std::identity()));
    if (!size) return std::nullopt;
    item.resize(*size);
    return item;
  }

  OpenSslKey original;
  ClearKey clear;
  KeyProperties properties;
  LoadedKey loaded;
};

pxc_status verdictOn(const KeyProperties& key, const pxc_vault_signing& signing, size_t digestSize) {
  Bytes item(128);
  return encodeDigest(key, signing, Bytes(digestSize), item).status;
}

TEST_SUITE("vault/algorithms/padding") {
  TEST_CASE("OpenSSL verifies every hash and salt, on moduli that end anywhere in a byte") {
    for (const size_t bits : {1024, 1025, 1026, 1031, 2048}) {
      const ReferenceKey key(bits);
      REQUIRE(key.properties.bits == bits);
      for (const pxc_vault_hash hash : kEveryHash) {
        std::vector<pxc_vault_signing> signings = {{0, PXC_VAULT_RSA_PKCS1, hash}};
        for (const pxc_vault_hash mgf1Hash : {PXC_VAULT_NO_HASH, PXC_VAULT_SHA1, PXC_VAULT_SHA512}) {
          for (const int salt : {0, 1, key.longestSalt(hash), PXC_VAULT_SALT_LONGEST})
            signings.push_back(pss(hash, mgf1Hash, salt));
          if (key.longestSalt(hash) >= EVP_MD_get_size(methodOf(hash)))
            signings.push_back(pss(hash, mgf1Hash, PXC_VAULT_SALT_AS_HASH));
        }
        for (const pxc_vault_signing& signing : signings) {
          INFO(bits, " ", hash, " ", signing.scheme, " ", signing.mgf1_hash, " ", signing.salt_size);
          const Bytes digest = digestFor(hash, bits + signing.salt_size);
          CHECK(key.verifies(signing, digest, key.sign(signing, digest)));
        }
      }
    }
  }

  TEST_CASE("salts never repeat, and signatures keep their leading zeros") {
    const ReferenceKey key(1024);
    const pxc_vault_signing signing = pss(PXC_VAULT_SHA256, PXC_VAULT_NO_HASH, PXC_VAULT_SALT_AS_HASH);
    const Bytes digest = digestFor(PXC_VAULT_SHA256, 1);
    std::set<Bytes> signatures;
    for (int count = 0; count < 4000; ++count)
      CHECK(key.verifies(signing, digest, *signatures.insert(key.sign(signing, digest)).first));
    CHECK(signatures.size() == 4000);
    CHECK(signatures.begin()->front() == 0);
  }

  TEST_CASE("with no hash, PKCS#1 v1.5 pads its input as it is") {
    const ReferenceKey key(1024);
    const pxc_vault_signing signing{0, PXC_VAULT_RSA_PKCS1};
    for (const size_t size : {1, 36, 117})
      CHECK(key.verifies(signing, randomBytes(size, 1), key.sign(signing, randomBytes(size, 1))));
    CHECK(verdictOn(key.properties, signing, 118) == PXC_ERROR_ARGUMENT);
  }

  TEST_CASE("ECDSA takes a digest of any size as OpenSSL does") {
    const ReferenceKey key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
    const pxc_vault_signing signing{0, PXC_VAULT_ECDSA_DER};
    for (size_t size = 1; size <= 64; ++size) {
      for (const Bytes& digest : {randomBytes(size, size), Bytes(size, 0xff)})
        CHECK(key.verifies(signing, digest, key.sign(signing, digest)));
    }
    for (const size_t size : {0, 65}) CHECK(verdictOn(key.properties, signing, size) == PXC_ERROR_ARGUMENT);
  }

  TEST_CASE("r and s are encoded as OpenSSL encodes them") {
    for (size_t zeros = 0; zeros <= 32; ++zeros) {
      for (const int top : {0x7f, 0x80}) {
        std::array<uint8_t, 64> raw{};
        std::fill(&raw[zeros], &raw[32], top);
        std::fill_n(raw.rbegin(), zeros, 0xff - top);
        const Owned<ECDSA_SIG, ECDSA_SIG_free> signature(ECDSA_SIG_new());
        ECDSA_SIG_set0(signature.get(), BN_bin2bn(raw.data(), 32, nullptr), BN_bin2bn(&raw[32], 32, nullptr));
        std::array<uint8_t, kMaxEcdsaDerSize> expected{};
        std::array<uint8_t, kMaxEcdsaDerSize> der{};
        uint8_t* next = expected.data();
        CHECK(encodeEcdsaDer(raw, der) == i2d_ECDSA_SIG(signature.get(), &next));
        CHECK(der == expected);
      }
    }
  }

  TEST_CASE("signing is refused for the wrong key or parameters") {
    KeyProperties key{PXC_VAULT_RSA, 1024, Bytes(128, 0xff), 3};
    const pxc_vault_signing pkcs1{0, PXC_VAULT_RSA_PKCS1, PXC_VAULT_SHA256};
    const pxc_vault_signing usual = pss(PXC_VAULT_SHA256, PXC_VAULT_NO_HASH, PXC_VAULT_SALT_AS_HASH);
    CHECK(verdictOn(key, pkcs1, 31) == PXC_ERROR_ARGUMENT);
    CHECK(verdictOn(key, {0, PXC_VAULT_ECDSA_RAW}, 32) == PXC_ERROR_DENIED);
    CHECK(verdictOn({PXC_VAULT_P256, 256}, pkcs1, 32) == PXC_ERROR_DENIED);
    CHECK(verdictOn({PXC_VAULT_AES, 128}, usual, 32) == PXC_ERROR_DENIED);
    CHECK(verdictOn(key, pss(PXC_VAULT_NO_HASH, PXC_VAULT_SHA256, 0), 32) == PXC_ERROR_ARGUMENT);
    CHECK(verdictOn(key, pss(PXC_VAULT_SHA512, PXC_VAULT_NO_HASH, PXC_VAULT_SALT_AS_HASH), 64) ==
          PXC_ERROR_ARGUMENT);
    for (const int salt : {95, -3, INT32_MAX, INT32_MIN})
      CHECK(verdictOn(key, pss(PXC_VAULT_SHA256, PXC_VAULT_NO_HASH, salt), 32) == PXC_ERROR_ARGUMENT);
    for (const size_t field : {offsetof(pxc_vault_signing, scheme), offsetof(pxc_vault_signing, hash),
                               offsetof(pxc_vault_signing, mgf1_hash)}) {
      pxc_vault_signing nonsense = usual;
      std::memset(reinterpret_cast<uint8_t*>(&nonsense) + field, 0xff, 4);
      CHECK(verdictOn(key, nonsense, 32) == PXC_ERROR_ARGUMENT);
    }

    key.type = PXC_VAULT_RSA_PSS;
    CHECK(verdictOn(key, pkcs1, 32) == PXC_ERROR_DENIED);
    CHECK(verdictOn(key, usual, 32) == PXC_OK);
    key.pss = {PXC_VAULT_SHA256, PXC_VAULT_SHA1, 33};
    CHECK(verdictOn(key, pss(PXC_VAULT_SHA256, PXC_VAULT_SHA1, 33), 32) == PXC_OK);
    CHECK(verdictOn(key, pss(PXC_VAULT_SHA256, PXC_VAULT_SHA1, PXC_VAULT_SALT_AS_HASH), 32) ==
          PXC_ERROR_DENIED);
    CHECK(verdictOn(key, pss(PXC_VAULT_SHA256, PXC_VAULT_NO_HASH, 33), 32) == PXC_ERROR_DENIED);
    CHECK(verdictOn(key, pss(PXC_VAULT_SHA384, PXC_VAULT_SHA1, 33), 48) == PXC_ERROR_DENIED);
  }

  TEST_CASE("OAEP opens what OpenSSL encrypts") {
    const ReferenceKey key(1201);
    const Bytes label = randomBytes(kMaxLabelSize, 1);
    for (const pxc_vault_hash hash : kEveryHash) {
      const size_t longest = key.properties.modulus.size() - 2 * digestFor(hash, 0).size() - 2;
      for (const pxc_vault_oaep& oaep :
           {pxc_vault_oaep{0, hash}, {0, hash, PXC_VAULT_SHA1, label.data(), label.size()}}) {
        for (const size_t size : {size_t{0}, size_t{1}, longest}) {
          const Bytes plaintext = randomBytes(size, hash);
          CHECK(key.decrypt(oaep, key.encrypt(oaep, plaintext)) == plaintext);
        }
      }
    }
  }

  TEST_CASE("every bad ciphertext fails alike") {
    const ReferenceKey key(1024);
    const pxc_vault_oaep oaep{0, PXC_VAULT_SHA256};
    const Bytes ciphertext = key.encrypt(oaep, viewOf("secret"));
    std::vector<Bytes> bad = {{}, Bytes(128), Bytes(128, 0xff), Bytes(129), key.properties.modulus};
    for (size_t at = 0; at < ciphertext.size(); ++at) bad.emplace_back(ciphertext)[at] ^= 0x80;
    for (const Bytes& text : bad) CHECK_FALSE(key.decrypt(oaep, text));
    CHECK_FALSE(key.decrypt({0, PXC_VAULT_SHA256, PXC_VAULT_SHA1}, ciphertext));
    CHECK_FALSE(key.decrypt({0, PXC_VAULT_SHA256, PXC_VAULT_NO_HASH, ciphertext.data(), 1}, ciphertext));

    Bytes item = key.usedItem();
    for (const pxc_vault_oaep& wrong :
         {pxc_vault_oaep{}, {0, PXC_VAULT_SHA512}, {0, PXC_VAULT_SHA1, PXC_VAULT_SHA1, item.data(), 1025}}) {
      CHECK(encodeCiphertext(key.properties, wrong, ciphertext, item).status == PXC_ERROR_ARGUMENT);
    }
    CHECK(
        encodeCiphertext({PXC_VAULT_RSA_PSS, 1024, key.properties.modulus}, oaep, ciphertext, item).status ==
        PXC_ERROR_DENIED);
  }
}

}  // namespace
}  // namespace pxc::test
