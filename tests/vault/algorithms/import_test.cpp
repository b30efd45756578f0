#include "vault/algorithms/import.h"
#include "vault/algorithms/openssh.h"

#include <fcntl.h>

#include <map>

#include "tests/support/memory_scan.h"
#include "tests/vault/store/support.h"
#include "vault/algorithms/aes.h"
#include "vault/algorithms/algorithm.h"
#include "vault/algorithms/ec.h"
#include "vault/algorithms/name.h"
#include "vault/algorithms/rsa.h"

namespace pxc::test {
namespace {

using namespace vault;

constexpr const char* kMakeRsa = "openssl genrsa -out k.pem 1024";
constexpr const char* kMakeP256 = "openssl genpkey -algorithm EC -pkeyopt group:P-256 -out k.pem";
constexpr const char* kMakeCertificate = "openssl req -x509 -key k.pem -subj /CN=test -out c.pem";

ClearKey importMade(const Sandbox& sandbox, const std::string& command, const PassphraseSource& passphrase) {
  sandbox.must(fmt::format("set -eo pipefail; ({}) >made", command));
  return importKey(sandbox.read("made"), passphrase);
}

void checkImportRefused(const Sandbox& sandbox, const std::string& command, pxc_status status,
                        std::string_view words) {
  INFO(command);
  checkRefusal([&] { importMade(sandbox, command, fixedPassphrase("wrong")); }, status, words);
}

Bytes littleEndian(const BIGNUM* number, size_t size) {
  Bytes bytes(size);
  REQUIRE(BN_bn2lebinpad(number, bytes.data(), static_cast<int>(size)) > 0);
  return bytes;
}

Bytes fieldOfShares(ByteView shares, size_t field) {
  Bytes number;
  for (size_t at = field; at < shares.size(); at += sizeof(RsaShare))
    append(number, shares.subspan(at, kChunkSize));
  return number;
}

void checkShares(ByteView shares, const BigNumber& prime, const BigNumber& exponent,
                 const BigNumber& coefficient) {
  const size_t chunks = shares.size() / sizeof(RsaShare);
  const BigNumberScratch scratch(BN_CTX_new());
  const BigNumber power = secretNumber();
  BN_one(power.get());
  BN_mod_lshift(power.get(), power.get(), static_cast<int>(520 * chunks), prime.get(), scratch.get());
  CHECK(fieldOfShares(shares, 0) == littleEndian(prime.get(), 32 * chunks));
  CHECK(fieldOfShares(shares, 32) == littleEndian(exponent.get(), 32 * chunks));
  CHECK(fieldOfShares(shares, 64) == littleEndian(power.get(), 32 * chunks));
  CHECK(fieldOfShares(shares, 96) == littleEndian(coefficient.get(), 32 * chunks));
}

// Implicit rejection's key, which lies where the second prime would have its coefficient.
BigNumber exponentHashOf(const EVP_PKEY* key) {
  Bytes exponent = littleEndian(numberOf(key, "d").get(), EVP_PKEY_get_size(key));
  std::ranges::reverse(exponent);
  std::array<uint8_t, 32> hash{};
  REQUIRE(EVP_Digest(exponent.data(), exponent.size(), hash.data(), nullptr, EVP_sha256(), nullptr) == 1);
  return BigNumber(BN_lebin2bn(hash.data(), hash.size(), nullptr));
}

void checkIsKey(const ClearKey& key, const EVP_PKEY* original) {
  const ByteView material = key.material.view();
  REQUIRE(material.size() == key.binding.size);
  CHECK(key.publicKey == publicKeyOf(original));
  CHECK(keyPropertiesOf(key.type, key.binding, key.publicKey).bits == EVP_PKEY_get_bits(original));
  const auto number = [&](const char* name) { return numberOf(original, name); };
  if (key.type == PXC_VAULT_P256) {
    CHECK(Bytes(material.rbegin(), material.rend()) == littleEndian(number("priv").get(), 32));
    return;
  }
  checkShares(material.first(material.size() / 2), number("rsa-factor1"), number("rsa-exponent1"),
              number("rsa-coefficient1"));
  checkShares(material.last(material.size() / 2), number("rsa-factor2"), number("rsa-exponent2"),
              exponentHashOf(original));
}

// Each command prints k.pem in another form.
void checkForms(const Sandbox& sandbox, std::initializer_list<std::string> commands) {
  const OpenSslKey original = readPemKey(sandbox, "k.pem");
  for (const std::string& command : commands) {
    INFO(command);
    const bool encrypted = command.find("pass:open") != std::string::npos;
    checkIsKey(importMade(sandbox, command, encrypted ? fixedPassphrase("open") : neverAsked),
               original.get());
    if (encrypted) {
      checkRefusal([&] { importKey(sandbox.read("made"), fixedPassphrase("shut")); }, PXC_ERROR_WRONG_KEY,
                   "passphrase");
    }
  }
}

// Builds a key with correct CRT values, except that the one named by `spoiled` is off by two.
OpenSslKey craftRsa(int pBits, int qBits, uint64_t exponent = 65537, std::string_view spoiled = "") {
  const BigNumberScratch scratch(BN_CTX_new());
  std::map<std::string_view, BigNumber> numbers;
  const auto at = [&](std::string_view name) {
    BigNumber& number = numbers[name];
    if (!number) number.reset(BN_new());
    return number.get();
  };
  BN_set_word(at("e"), exponent);
  for (const auto& [prime, less, bits] : {std::tuple{"p", "p-1", pBits}, {"q", "q-1", qBits}}) {
    BN_generate_prime_ex(at(prime), bits, 0, nullptr, nullptr, nullptr);
    BN_sub(at(less), at(prime), BN_value_one());
  }
  BN_mul(at("n"), at("p"), at("q"), scratch.get());
  BN_mul(at("totient"), at("p-1"), at("q-1"), scratch.get());
  BN_mod_inverse(at("d"), at("e"), at("totient"), scratch.get());
  BN_mod(at("dp"), at("d"), at("p-1"), scratch.get());
  BN_mod(at("dq"), at("d"), at("q-1"), scratch.get());
  BN_mod_inverse(at("qInverse"), at("q"), at("p"), scratch.get());
  BN_add_word(at(spoiled), 2);
  return rsaKeyFrom({{"n", at("n")},
                     {"e", at("e")},
                     {"d", at("d")},
                     {"rsa-factor1", at("p")},
                     {"rsa-factor2", at("q")},
                     {"rsa-exponent1", at("dp")},
                     {"rsa-exponent2", at("dq")},
                     {"rsa-coefficient1", at("qInverse")}});
}

TEST_SUITE("vault/algorithms/import") {
  TEST_CASE("RSA and P-256 keys come in every container") {
    for (const char* make : {kMakeRsa, kMakeP256}) {
      const Sandbox sandbox;
      sandbox.must(fmt::format("{} && {}", make, kMakeCertificate));
      const std::string bagged =
          "openssl pkcs12 -export -in c.pem -inkey k.pem -passout pass: | openssl pkcs12 -nodes -passin "
          "pass:";
      const std::string legacy = "openssl pkey -in k.pem -traditional -passout pass:open ";
      const std::string pkcs8 = "openssl pkcs8 -topk8 -in k.pem -passout pass:open ";
      checkForms(sandbox, {"cat k.pem",
                           "openssl pkey -in k.pem -traditional",
                           "openssl pkey -in k.pem -outform DER",
                           "openssl pkcs8 -topk8 -nocrypt -in k.pem -outform DER; echo",
                           pkcs8,
                           pkcs8 + "-outform DER",
                           pkcs8 + "-scrypt",
                           pkcs8 + "-v1 PBE-SHA1-3DES",
                           legacy + "-aes128",
                           legacy + "-des3 | sed 's/$/\\r/'",
                           "sed 's/$/\\r/' k.pem",
                           "tr '\\n' '\\r' <k.pem",
                           "head -c -1 k.pem",
                           "printf '\\xef\\xbb\\xbf'; cat k.pem",
                           "sed 's/^/    /; s/$/ /' k.pem",
                           "tr '\\n' ' ' <k.pem",
                           "cat c.pem k.pem",
                           "cat k.pem c.pem",
                           "head -c -1 c.pem; cat k.pem",
                           "openssl pkey -in k.pem -text",
                           bagged});
    }
  }

  TEST_CASE("a P-256 key has one public key, however its curve and point are written") {
    const Sandbox sandbox;
    sandbox.must(kMakeP256);
    checkForms(
        sandbox,
        {"openssl ecparam -name prime256v1; openssl ec -in k.pem",
         "openssl ecparam -name prime256v1 -outform DER; openssl ec -in k.pem -outform DER",
         "openssl ec -in k.pem -conv_form compressed", "openssl ec -in k.pem -param_enc explicit",
         "openssl ec -in k.pem -param_enc explicit | openssl pkey", "openssl ec -in k.pem -no_public"});
    const ClearKey key = importKey(sandbox.read("k.pem"), neverAsked);
    CHECK(key.binding.uses == (kUseSign | kUseDerive));
    Bytes point(key.publicKey.end() - 64, key.publicKey.end());
    CHECK(kP256.publicKey(ByteView(point).first<64>()) == key.publicKey);
    point[63] ^= 1;
    checkRefusal([&] { kP256.publicKey(ByteView(point).first<64>()); }, PXC_ERROR_FORMAT, "not a point");
  }

  TEST_CASE("an RSA-PSS key keeps its parameters, and only signs") {
    const Sandbox sandbox;
    const auto limitsWith = [&](const std::string& options) {
      sandbox.must("openssl genpkey -algorithm RSA-PSS -pkeyopt bits:1024 -out k.pem " + options);
      checkForms(sandbox, {"cat k.pem", "openssl pkcs8 -topk8 -in k.pem -passout pass:open -outform DER"});
      const ClearKey key = importKey(sandbox.read("k.pem"), neverAsked);
      CHECK((key.type == PXC_VAULT_RSA_PSS && key.binding.uses == kUseSign));
      const std::optional<PssLimits> limits = keyPropertiesOf(key.publicKey).pss;
      return limits ? std::vector<uint32_t>{limits->hash, limits->mgf1Hash, limits->minSaltSize}
                    : std::vector<uint32_t>{};
    };
    CHECK(limitsWith("").empty());
    CHECK(limitsWith("-pkeyopt rsa_pss_keygen_md:sha1") ==
          std::vector<uint32_t>{PXC_VAULT_SHA1, PXC_VAULT_SHA1, 20});
    CHECK(limitsWith("-pkeyopt rsa_pss_keygen_md:sha384 -pkeyopt rsa_pss_keygen_mgf1_md:sha256 -pkeyopt "
                     "rsa_pss_keygen_saltlen:0") ==
          std::vector<uint32_t>{PXC_VAULT_SHA384, PXC_VAULT_SHA256, 0});
    checkRefusal([&] { limitsWith("-pkeyopt rsa_pss_keygen_md:sha512-256"); }, PXC_ERROR_UNSUPPORTED,
                 "512/256");
  }

  TEST_CASE("the larger prime sets the chunks, whichever it is") {
    for (const auto& [pBits, qBits, chunks] :
         {std::tuple{512, 512, 2}, {513, 512, 3}, {300, 769, 4}, {1024, 1024, 4}}) {
      const OpenSslKey original = craftRsa(pBits, qBits, 4294967291);
      const ClearKey key = clearKeyOf(original.get());
      checkIsKey(key, original.get());
      CHECK(key.binding.size == 256 * chunks);
      CHECK((key.binding.uses == (kUseSign | kUseDecrypt) && key.binding.publicExponent == 4294967291));
      CHECK(EVP_PKEY_eq(rsaKeyOf(key.material.view(), key.binding.publicExponent).get(), original.get()) ==
            1);
      for (size_t at = 1; at < key.binding.size; at += kChunkSize) {
        Secret damaged = Secret::copyOf(key.material.view());
        damaged.bytes()[at] ^= 1;
        const bool isExponentHash = at - 1 == key.binding.size / 2 + offsetof(RsaShare, coefficient);
        CHECK((rsaKeyOf(damaged.view(), key.binding.publicExponent) != nullptr) == isExponentHash);
      }
    }
  }

  TEST_CASE("a key that the vault cannot hold is named") {
    const Sandbox sandbox;
    for (const auto& [command, words] : std::initializer_list<std::pair<const char*, const char*>>{
             {"openssl genpkey -algorithm ed448", "Ed448"},
             {"openssl genpkey -algorithm x448 -outform DER", "X448"},
             {"openssl ecparam -name secp521r1 -genkey", "P-521"},
             {"openssl ecparam -name secp256k1 -genkey -outform DER", "secp256k1"},
             {"openssl dsaparam -genkey 1024 | openssl dsa", "DSA"},
             {"openssl genrsa -primes 3 1024", "multi-prime"},
             {"openssl genrsa 1023", "1023 bits"},
             {"printf '\\x30\\x0e\\x02\\x01\\x00\\x30\\x05\\x06\\x03\\x2a\\x03\\x04\\x04\\x02ab'",
              "1.2.3.4"}}) {
      checkImportRefused(sandbox, command, PXC_ERROR_UNSUPPORTED, words);
    }
    checkRefusal([] { clearKeyOf(craftRsa(2049, 300).get()); }, PXC_ERROR_UNSUPPORTED, "prime of 2049 bits");
    for (const uint64_t exponent : {uint64_t{1}, uint64_t{65536}, uint64_t{4294967311}}) {
      checkRefusal([&] { clearKeyOf(craftRsa(512, 512, exponent).get()); }, PXC_ERROR_UNSUPPORTED,
                   "exponent");
    }
    const BigNumber huge = secretNumber();
    BN_set_bit(huge.get(), 4096);
    checkRefusal(
        [&] {
          clearKeyOf(rsaKeyFrom({{"n", huge.get()}, {"e", BN_value_one()}}).get());
        },
        PXC_ERROR_UNSUPPORTED, "4097 bits");
  }

  TEST_CASE("a key whose parameters are inconsistent is refused") {
    for (const char* spoiled : {"n", "e", "d", "p", "q", "dp", "dq", "qInverse"}) {
      checkRefusal([&] { clearKeyOf(craftRsa(512, 512, 65537, spoiled).get()); }, PXC_ERROR_FORMAT,
                   "damaged");
    }
    const Sandbox sandbox;
    const std::string make = "openssl ecparam -name prime256v1 -genkey -noout -outform DER";
    checkImportRefused(sandbox, fmt::format("{0} >a; {0} >b; head -c -64 a; tail -c 64 b", make),
                       PXC_ERROR_FORMAT, "damaged");
  }

  TEST_CASE("a key that is encrypted with an empty passphrase needs none") {
    const Sandbox sandbox;
    sandbox.must(kMakeP256);
    for (const char* form : {"", "-outform DER", "-scrypt", "-v1 PBE-SHA1-3DES"}) {
      INFO(std::string(form));
      const std::string command = fmt::format("openssl pkcs8 -topk8 -in k.pem -passout pass: {}", form);
      checkIsKey(importMade(sandbox, command, neverAsked), readPemKey(sandbox, "k.pem").get());
    }
  }

  TEST_CASE("a file without exactly one private key says what it is") {
    const Sandbox sandbox;
    sandbox.must(fmt::format("{} && {}", kMakeRsa, kMakeCertificate));
    for (const auto& [command, words] : std::initializer_list<std::pair<const char*, const char*>>{
             {"cat k.pem k.pem", "2 private keys"},
             {"for i in 1 2; do openssl pkey -in k.pem -outform DER; done", "2 private keys"},
             {"cat c.pem", "a certificate and"},
             {"openssl x509 -in c.pem -outform DER", "a certificate and"},
             {"openssl req -new -key k.pem -subj /CN=test", "a certificate request"},
             {"openssl pkey -in k.pem -pubout", "a public key"},
             {"openssl pkey -in k.pem -pubout -outform DER", "a public key"},
             {"openssl pkcs12 -export -in c.pem -inkey k.pem -passout pass:", "openssl pkcs12"},
             {"iconv -t UTF-16 k.pem", "UTF-16"},
             {"head -n 5 k.pem", "no END line"},
             {"sed 3d k.pem", "damaged"},
             {"sed '3s/./*/' k.pem", "base64"},
             {"cat key", "a symmetric key"},
             {"cat c.pem; sed 's/CERTIFICATE/PIXELCRYPT VAULT KEY/' c.pem", "a reference to a key"},
             {"true", "empty"},
             {"echo 0123", "no complete private key"}}) {
      checkImportRefused(sandbox, command, PXC_ERROR_FORMAT, words);
    }
    checkImportRefused(sandbox, "cat k.pem; head -c 1M /dev/zero", PXC_ERROR_LIMIT, "1 MiB");
    const std::string retired = " -in k.pem -passout pass:open -provider legacy -provider default";
    checkImportRefused(sandbox, "openssl pkcs8 -topk8 -v1 PBE-MD5-DES" + retired, PXC_ERROR_UNSUPPORTED,
                       "legacy cipher");
    checkImportRefused(sandbox, "openssl rsa -traditional -des" + retired, PXC_ERROR_UNSUPPORTED,
                       "legacy cipher");
  }

  TEST_CASE("no part of a key file is taken for a key, and no wrong passphrase for damage") {
    const Sandbox sandbox;
    sandbox.must(
        fmt::format("{} && openssl ec -in k.pem -outform DER -out k.der && "
                    "openssl ec -in k.pem -aes128 -passout pass:open -out old.pem",
                    kMakeP256));
    for (const auto& [name, optional] : {std::pair{"k.der", 0}, {"k.pem", 6}, {"old.pem", 6}}) {
      const Bytes file = sandbox.read(name);
      for (size_t size = 0; size < file.size() - optional; ++size) {
        CHECK(statusOf([&] { importKey(ByteView(file).first(size), fixedPassphrase("open")); }) ==
              PXC_ERROR_FORMAT);
      }
    }
    const Bytes file = sandbox.read("old.pem");
    for (int guess = 0; guess < 2000; ++guess) {
      CHECK(statusOf([&] { importKey(file, fixedPassphrase(std::to_string(guess))); }) ==
            PXC_ERROR_WRONG_KEY);
    }
  }

  TEST_CASE("new keys have the sizes that are offered") {
    const ClearKey key = generateRsa(2048);
    CHECK(keyPropertiesOf(key.type, key.binding, key.publicKey).bits == 2048);
    CHECK(publicKeyOf(rsaKeyOf(key.material.view(), 65537).get()) == key.publicKey);
    for (const uint32_t bits : {1023U, 4097U})
      checkRefusal([&] { generateRsa(bits); }, PXC_ERROR_KEY_SIZE, "1024 to 4096");
    CHECK(keyPropertiesOf(PXC_VAULT_AES, aesBinding(192), {}).bits == 192);
    for (const uint32_t bits : {0U, 129U, 512U})
      checkRefusal([&] { aesBinding(bits); }, PXC_ERROR_KEY_SIZE, "128");

    for (const KeyBinding& other :
         {kP256.binding(), rsaBinding(PXC_VAULT_RSA, 768, 65537), rsaBinding(PXC_VAULT_RSA, 1024, 3),
          rsaBinding(PXC_VAULT_RSA_PSS, 1024, 65537)}) {
      checkRefusal([&] { keyPropertiesOf(key.type, other, key.publicKey); }, PXC_ERROR_FORMAT,
                   "are inconsistent");
    }
    checkRefusal([&] { keyPropertiesOf(PXC_VAULT_RSA_PSS, key.binding, key.publicKey); }, PXC_ERROR_FORMAT,
                 "are inconsistent");
  }

  TEST_CASE("each key type has an algorithm, and an unknown type is refused") {
    for (const KeyTypeInfo& type : kKeyTypes) {
      CHECK(&keyType(type.id) == &type);
      const Algorithm& algorithm = algorithmOf(type.id);
      CHECK((algorithm.binding != nullptr && (algorithm.clearKey != nullptr) == type.hasPublicKey()));
    }
    for (const uint32_t unknown : {0U, uint32_t{kKeyTypes.back().id} + 1, 255U}) {
      CHECK(findKeyType(unknown) == nullptr);
      checkRefusal([&] { keyType(unknown); }, PXC_ERROR_ARGUMENT, "unknown key type");
    }
  }

  TEST_CASE("names") {
    for (const std::string& name :
         std::vector<std::string>{"a", "_", "www.Example-1.org", std::string(64, 'x')})
      CHECK(isKeyName(name));
    for (const std::string& name : std::vector<std::string>{
             "", "-a", ".a", "a b", "a/b", "a\n", "\xc3\xa9", {"a\0b", 3}, std::string(65, 'x')}) {
      checkRefusal([&] { checkKeyName(name); }, PXC_ERROR_ARGUMENT, "1 to 64");
    }
  }

  TEST_CASE("an import leaves no key in memory" * doctest::test_suite("vault/algorithms/import:scan")) {
    const Sandbox sandbox;
    for (const auto& [make, secret] : {std::pair{kMakeRsa, "rsa-factor1"}, {kMakeP256, "priv"}}) {
      for (const char* form : {"", "-traditional", "-outform DER", "-aes128 -passout pass:open"}) {
        const std::string command = fmt::format("{} && openssl pkey -in k.pem -out made {}", make, form);
        INFO(command);
        sandbox.must(command);
        const auto importFile = [&] {
          Secret file(4 * kKiB);
          const size_t size = File::open(sandbox.path("made"), O_RDONLY, "the key").read(file.bytes());
          return importKey(file.view().first(size), fixedPassphrase("open"));
        };
        std::optional<ClearKey> kept;
        const StoppedChild holder([&] { kept = importFile(); });
        const StoppedChild dropper(importFile);

        const BigNumber number = numberOf(readPemKey(sandbox, "k.pem").get(), secret);
        Bytes bytes = littleEndian(number.get(), 64);
        bytes.resize(32);
        Needles needles;
        needles.add("little-endian", bytes);
        needles.add("big-endian", Bytes(bytes.rbegin(), bytes.rend()));
        CHECK_FALSE(scan(holder.id(), needles).empty());
        for (const std::string& kind : scan(dropper.id(), needles)) FAIL_CHECK(kind);
      }
    }
  }
}

TEST_SUITE("vault/algorithms/import:openssh") {
  TEST_CASE("the command that the error gives converts an OpenSSH key") {
    const Sandbox sandbox;
    sandbox.need({"ssh-keygen"});
    sandbox.must("ssh-keygen -q -t ecdsa -N '' -f FILE");
    const std::string command = "cp FILE COPY && ssh-keygen -p -m PKCS8 -f COPY";
    checkImportRefused(sandbox, "cat FILE", PXC_ERROR_FORMAT, command);
    checkImportRefused(sandbox, "cat FILE.pub", PXC_ERROR_FORMAT, "a public key");
    sandbox.must(
        command +
        " -N '' && ssh-keygen -e -m PKCS8 -f FILE.pub | openssl pkey -pubin -outform DER -out public");
    CHECK(importKey(sandbox.read("COPY"), neverAsked).publicKey == sandbox.read("public"));
  }

  TEST_CASE("an Ed25519 key is read as ssh-keygen writes it, and no changed byte gives another key") {
    const Sandbox sandbox;
    sandbox.need({"ssh-keygen"});
    sandbox.must(
        "ssh-keygen -q -t ed25519 -N '' -C '' -f plain && ssh-keygen -q -t ed25519 -N secret -f locked && "
        "cut -d' ' -f2 plain.pub | base64 -d | tail -c 32 >public && sed '/^-/d' plain | base64 -d "
        ">contents");
    const ClearKey key = importKey(sandbox.read("plain"), neverAsked);
    CHECK((key.type == PXC_VAULT_ED25519 &&
           toHex(key.material.view().last(32)) == toHex(sandbox.read("public"))));
    checkImportRefused(sandbox, "cat locked", PXC_ERROR_FORMAT, "ssh-keygen -p");

    const Bytes contents = sandbox.read("contents");
    for (size_t at = 0; at < contents.size(); ++at) {
      Bytes changed = contents;
      changed[at] ^= 1;
      for (const ByteView given : {ByteView(changed), ByteView(contents).first(at)}) {
        // A change to the comment, or to a repeat of the public key, does no harm.
        const pxc_status status = statusOf([&] {
          const Bytes publicKey = clearOpenSshKey(given).publicKey;
          CHECK(publicKey == key.publicKey);
        });
        CHECK((status == PXC_ERROR_FORMAT || (status == PXC_OK && given.size() == contents.size())));
      }
    }
  }
}

}  // namespace
}  // namespace pxc::test
