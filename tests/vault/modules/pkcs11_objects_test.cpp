// Making, changing and destroying PKCS#11 objects, and the operations that run in the caller.
#include <openssl/core_names.h>

#include "tests/support/memory_scan.h"
#include "tests/vault/modules/writable_token.h"
#include "vault/engine/software/wrapping.h"

namespace pxc::test {

TEST_SUITE_BEGIN("vault/modules/pkcs11_objects");

TEST_CASE_FIXTURE(WritableToken,
                  "a generated pair and its attributes outlast a restart and a new passphrase") {
  const Values named = {{CKA_TOKEN, yes()}, {CKA_LABEL, lettersOf("web")}, {CKA_ID, {7}}};
  Values ofPublic = named;
  ofPublic[CKA_EC_PARAMS] = p256();
  REQUIRE(generatePair({CKM_EC_KEY_PAIR_GEN}, ofPublic, named) == CKR_OK);
  CHECK(listing() == "NAME ec rsa web\n");
  REQUIRE(change(made, {{CKA_LABEL, lettersOf("Zoë's key")}, {CKA_SIGN, no()}}) == CKR_OK);
  CHECK(change(made, {{CKA_EXTRACTABLE, yes()}}) == CKR_ATTRIBUTE_READ_ONLY);
  CHECK(change(keyNamed("ec"), {{CKA_LOCAL, yes()}}) == CKR_ATTRIBUTE_READ_ONLY);
  stopDaemon();
  must(
      fmt::format("{}pixelcrypt-vault passwd --store store --engine software --passphrase-file - "
                  "--new-passphrase-file <(echo '{}')",
                  pipedPassphrase(), kPassphrase));
  startDaemon();
  REQUIRE(keyNamed("Zoë's key") == made);
  CHECK(attribute(made, CKA_ID) == Bytes{7});
  CHECK(beginSigning({CKM_ECDSA}, made) == CKR_KEY_FUNCTION_NOT_PERMITTED);
  for (const CK_ATTRIBUTE_TYPE type : {CKA_LOCAL, CKA_NEVER_EXTRACTABLE, CKA_ALWAYS_SENSITIVE}) {
    CHECK(attribute(made, type) == yes());
    CHECK(attribute(keyNamed("ec"), type) == no());
  }

  REQUIRE(change(keyNamed("ec"), {{CKA_ID, {9}}}) == CKR_OK);
  CHECK(attribute(keyNamed("ec", CKO_PUBLIC_KEY), CKA_ID) == Bytes{9});

  must("pixelcrypt-vault public --name web | openssl pkey -pubin -outform DER -out web.der");
  REQUIRE(api->C_DestroyObject(session, made) == CKR_OK);
  CHECK(listing() == "NAME ec rsa\n");
  REQUIRE(keyNamed("web", CKO_PUBLIC_KEY) == madePublic);
  CHECK(attribute(madePublic, CKA_PUBLIC_KEY_INFO) == read("web.der"));
  REQUIRE(api->C_DestroyObject(session, keyNamed("rsa", CKO_PUBLIC_KEY)) == CKR_OK);
  CHECK(search({}).size() == 4);
  CHECK(signsWell(session, keyNamed("rsa"), {1}));
}

TEST_CASE_FIXTURE(WritableToken, "a session key is never stored, unless it is copied to the token") {
  const Bytes store = read("store");
  const auto countsKeys = [this](int count) {
    return must("pixelcrypt-vault metrics").says(fmt::format("vault_keys {}\n", count));
  };
  REQUIRE(generatePair({CKM_EC_KEY_PAIR_GEN}, {{CKA_EC_PARAMS, p256()}}, {}) == CKR_OK);
  CHECK(verifyWith({CKM_ECDSA_SHA256}, madePublic, signWith({CKM_ECDSA_SHA256}, made)) == CKR_OK);
  CHECK((read("store") == store && listing() == "NAME ec rsa\n" && countsKeys(3)));
  api->C_CloseSession(std::exchange(session, openSession(CKF_RW_SESSION)));
  CHECK((countsKeys(2) && search({}).size() == 4));

  REQUIRE(generatePair({CKM_EC_KEY_PAIR_GEN}, {{CKA_EC_PARAMS, p256()}}, {}) == CKR_OK);
  const CK_OBJECT_HANDLE original = made;
  REQUIRE(copy(original, {{CKA_TOKEN, yes()}, {CKA_LABEL, lettersOf("kept")}}) == CKR_OK);
  REQUIRE(api->C_DestroyObject(session, original) == CKR_OK);
  restartDaemon();
  CHECK(verifyWith({CKM_ECDSA_SHA256}, madePublic, signWith({CKM_ECDSA_SHA256}, keyNamed("kept"))) == CKR_OK);

  REQUIRE(generatePair({CKM_EC_KEY_PAIR_GEN}, {{CKA_EC_PARAMS, p256()}}, {}) == CKR_OK);
  api->C_Finalize(nullptr);
  CHECK(eventually([&] { return countsKeys(3); }));
}

TEST_CASE_FIXTURE(WritableToken,
                  "imported keys sign as OpenSSL does, and what cannot be kept safely is refused") {
  Values rsa = {{CKA_CLASS, ulongOf(CKO_PRIVATE_KEY)},
                {CKA_KEY_TYPE, ulongOf(CKK_RSA)},
                {CKA_TOKEN, yes()},
                {CKA_LABEL, lettersOf("rsa")}};
  for (const auto& [type, name] :
       std::map<CK_ATTRIBUTE_TYPE, const char*>{{CKA_MODULUS, "n"},
                                                {CKA_PUBLIC_EXPONENT, "e"},
                                                {CKA_PRIVATE_EXPONENT, "d"},
                                                {CKA_PRIME_1, "rsa-factor1"},
                                                {CKA_PRIME_2, "rsa-factor2"},
                                                {CKA_EXPONENT_1, "rsa-exponent1"},
                                                {CKA_EXPONENT_2, "rsa-exponent2"},
                                                {CKA_COEFFICIENT, "rsa-coefficient1"}})
    rsa[type] = numberIn("rsa.key", name);
  REQUIRE(create(rsa) == CKR_OK);
  must("openssl dgst -sha256 -sign rsa.key -out expected message");
  CHECK(signWith({CKM_SHA256_RSA_PKCS}, made) == read("expected"));
  Values ec = {{CKA_CLASS, ulongOf(CKO_PRIVATE_KEY)},
               {CKA_KEY_TYPE, ulongOf(CKK_EC)},
               {CKA_EC_PARAMS, p256()},
               {CKA_VALUE, numberIn("ec.key", OSSL_PKEY_PARAM_PRIV_KEY)}};
  REQUIRE(create(ec) == CKR_OK);
  CHECK(attribute(made, CKA_PUBLIC_KEY_INFO) == attribute(keyNamed("ec"), CKA_PUBLIC_KEY_INFO));

  const Bytes store = read("store");
  const auto with = [](Values values, CK_ATTRIBUTE_TYPE type, const Bytes& value) {
    values[type] = value;
    return values;
  };
  CHECK(create(with(rsa, CKA_EXTRACTABLE, yes())) == CKR_ATTRIBUTE_VALUE_INVALID);
  CHECK(create(with(rsa, CKA_NEVER_EXTRACTABLE, yes())) == CKR_ATTRIBUTE_READ_ONLY);
  CHECK(create(with(rsa, CKA_PRIME_1, rsa[CKA_PRIME_2])) == CKR_ATTRIBUTE_VALUE_INVALID);
  CHECK(create(with(ec, CKA_VALUE, Bytes(32))) == CKR_ATTRIBUTE_VALUE_INVALID);
  CHECK(create(with(ec, CKA_EC_PARAMS, hex("06052b81040023"))) == CKR_CURVE_NOT_SUPPORTED);
  const Values data = {{CKA_CLASS, ulongOf(CKO_DATA)}, {CKA_TOKEN, yes()}};
  CHECK(create(with(data, CKA_PRIVATE, yes())) == CKR_TEMPLATE_INCONSISTENT);
  CHECK(create(with(data, CKA_VALUE, Bytes(65536))) == CKR_DEVICE_MEMORY);
  CHECK(create({{CKA_CLASS, ulongOf(CKO_CERTIFICATE)},
                {CKA_CERTIFICATE_TYPE, ulongOf(CKC_X_509)},
                {CKA_VALUE, read("rsa.crt")}}) == CKR_ATTRIBUTE_VALUE_INVALID);
  session = openSession();
  CHECK(create(rsa) == CKR_SESSION_READ_ONLY);
  CHECK(read("store") == store);
}

TEST_CASE_FIXTURE(WritableToken, "objects that fill several pages of a listing all come back") {
  for (uint8_t i = 0; i < 5; ++i)
    REQUIRE(create({{CKA_CLASS, ulongOf(CKO_DATA)},
                    {CKA_TOKEN, yes()},
                    {CKA_LABEL, {static_cast<uint8_t>('a' + i)}},
                    {CKA_VALUE, randomBytes(60000, i)}}) == CKR_OK);
  restartDaemon();
  for (uint8_t i = 0; i < 5; ++i)
    CHECK(attribute(keyNamed(std::string(1, static_cast<char>('a' + i)), CKO_DATA), CKA_VALUE) ==
          randomBytes(60000, i));
}

TEST_CASE_FIXTURE(WritableToken, "verification, encryption and digests agree with OpenSSL") {
  const CK_OBJECT_HANDLE rsa = keyNamed("rsa", CKO_PUBLIC_KEY);
  must(
      "openssl dgst -sha384 -sign rsa.key -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:20 -out pss "
      "message; "
      "openssl dgst -sha512 -binary -out digest message");
  CK_RSA_PKCS_PSS_PARAMS pss{CKM_SHA384, CKG_MGF1_SHA384, 20};
  const CK_MECHANISM withPss{CKM_SHA384_RSA_PKCS_PSS, &pss, sizeof pss};
  CHECK(verifyWith(withPss, rsa, read("pss")) == CKR_OK);
  CHECK(verifyWith(withPss, rsa, Bytes(255)) == CKR_SIGNATURE_LEN_RANGE);
  ++pss.sLen;
  CHECK(verifyWith(withPss, rsa, read("pss")) == CKR_SIGNATURE_INVALID);
  Bytes signature = signWith({CKM_ECDSA_SHA256}, keyNamed("ec"));
  CHECK(verifyWith({CKM_ECDSA_SHA256}, keyNamed("ec", CKO_PUBLIC_KEY), Bytes(64)) == CKR_SIGNATURE_INVALID);
  signature[40] ^= 1;
  CHECK(verifyWith({CKM_ECDSA_SHA256}, keyNamed("ec", CKO_PUBLIC_KEY), signature) == CKR_SIGNATURE_INVALID);

  Bytes label = {1, 2};
  CK_RSA_PKCS_OAEP_PARAMS oaep{CKM_SHA256, CKG_MGF1_SHA256, CKZ_DATA_SPECIFIED, label.data(), label.size()};
  CK_MECHANISM mechanism{CKM_RSA_PKCS_OAEP, &oaep, sizeof oaep};
  Bytes text = lettersOf("plain");
  Bytes result(256);
  CK_ULONG size = result.size();
  REQUIRE(api->C_EncryptInit(session, &mechanism, rsa) == CKR_OK);
  REQUIRE(api->C_Encrypt(session, text.data(), text.size(), result.data(), &size) == CKR_OK);
  write("sealed", result);
  CHECK(must("openssl pkeyutl -decrypt -inkey rsa.key -pkeyopt rsa_padding_mode:oaep -pkeyopt "
             "rsa_oaep_md:sha256 "
             "-pkeyopt rsa_oaep_label:0102 -in sealed")
            .output == "plain");

  mechanism = {CKM_SHA512};
  text = read("message");
  REQUIRE(api->C_DigestInit(session, &mechanism) == CKR_OK);
  CHECK(api->C_DigestUpdate(session, text.data(), 100) == CKR_OK);
  CHECK(api->C_DigestUpdate(session, &text[100], text.size() - 100) == CKR_OK);
  CHECK(api->C_DigestFinal(session, result.data(), &size) == CKR_OK);
  CHECK(std::ranges::equal(ByteView(result).first(size), read("digest")));
  std::ranges::fill(result, 0);
  CHECK(api->C_GenerateRandom(session, result.data(), result.size()) == CKR_OK);
  CHECK(std::set(result.begin(), result.end()).size() > 100);
}

TEST_CASE_FIXTURE(VaultWithKeys, "a program that has generated an RSA key keeps none of it" *
                                     doctest::test_suite("vault/modules/pkcs11_objects:scan")) {
  need({"pkcs11-tool"});
  // The tool opens the pipe, and so waits, once the key has been made.
  must("mkfifo pipe");
  const auto tool =
      start(fmt::format("exec pkcs11-tool --module '{}' --keypairgen --key-type rsa:2048 --label made "
                        "--generate-random 1 -o pipe",
                        pkcs11Module().native()));
  REQUIRE(eventually([&] {
    return run(fmt::format("pixelcrypt-vault public --name made && grep -q wait_for_partner /proc/{}/wchan",
                           tool->id()))
               .status == 0;
  }));
  stopDaemon();
  const OpenStore open(path("store"), kPassphrase);
  const vault::KeyRecord& record = open.records.at(1);
  const Secret material = vault::unwrapKey(open.masterKey.view(), record.wrapped).value();
  Needles needles;
  needles.add("public key", ByteView(record.publicKey).subspan(64, 32));
  for (size_t share = 0; share < material.view().size(); share += sizeof(RsaShare)) {
    for (const size_t field : {offsetof(RsaShare, prime), offsetof(RsaShare, exponent)}) {
      const ByteView piece = material.view().subspan(share + field + 8, 16);
      needles.add("private key", piece);
      needles.add("private key", Bytes(piece.rbegin(), piece.rend()));
    }
  }
  CHECK(scan(tool->id(), needles) == Findings{"public key"});
}

TEST_SUITE_END();

}  // namespace pxc::test
