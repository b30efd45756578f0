// PKCS#11's secret keys, derivation, and the curves besides P-256.
#include "base/host_crypto.h"
#include "tests/vault/engine/oracles.h"
#include "tests/vault/modules/writable_token.h"

namespace pxc::test {
namespace {

constexpr CK_MECHANISM_TYPE kKwp = 0x210b;

struct SecretToken : WritableToken {
  CK_RV createSecret(CK_KEY_TYPE type, const Bytes& value, Values more = {}) {
    more.insert({{CKA_CLASS, ulongOf(CKO_SECRET_KEY)}, {CKA_KEY_TYPE, ulongOf(type)}, {CKA_VALUE, value}});
    return create(more);
  }
  CK_RV generateSecret(CK_MECHANISM mechanism, Values values) {
    return api->C_GenerateKey(session, &mechanism, templateOf(values).data(), values.size(), &made);
  }
  CK_RV derive(CK_OBJECT_HANDLE key, Bytes peer, Values values, CK_ULONG kdf = CKD_NULL, Bytes shared = {}) {
    CK_ECDH1_DERIVE_PARAMS parameters{kdf, shared.size(), shared.data(), peer.size(), peer.data()};
    CK_MECHANISM mechanism{CKM_ECDH1_DERIVE, &parameters, sizeof parameters};
    return api->C_DeriveKey(session, &mechanism, key, templateOf(values).data(), values.size(), &made);
  }
  CK_RV wrap(CK_MECHANISM mechanism, CK_OBJECT_HANDLE with, CK_OBJECT_HANDLE key) {
    return receive([&](CK_BYTE* to, CK_ULONG* size) {
      return api->C_WrapKey(session, &mechanism, with, key, to, size);
    });
  }
  CK_RV unwrap(CK_MECHANISM mechanism, CK_OBJECT_HANDLE with, Bytes wrapped, Values values) {
    return api->C_UnwrapKey(session, &mechanism, with, wrapped.data(), wrapped.size(),
                            templateOf(values).data(), values.size(), &made);
  }
  CK_RV crypt(bool encrypting, CK_MECHANISM mechanism, CK_OBJECT_HANDLE key, Bytes input) {
    const CK_RV begun = (encrypting ? api->C_EncryptInit : api->C_DecryptInit)(session, &mechanism, key);
    return begun != CKR_OK ? begun : receive([&](CK_BYTE* to, CK_ULONG* size) {
      return (encrypting ? api->C_Encrypt : api->C_Decrypt)(session, input.data(), input.size(), to, size);
    });
  }
  // Asks for the length first, as programs do.
  CK_RV receive(const std::function<CK_RV(CK_BYTE*, CK_ULONG*)>& call) {
    CK_ULONG size = 0;
    if (const CK_RV asked = call(nullptr, &size); asked != CKR_OK) return asked;
    output.assign(size + 1, 0);
    const CK_RV result = call(output.data(), &size);
    output.resize(size);
    return result;
  }
  CK_RV readValue(CK_OBJECT_HANDLE key) const {
    CK_ATTRIBUTE request{CKA_VALUE};
    return api->C_GetAttributeValue(session, key, &request, 1);
  }
  bool macsWith(CK_OBJECT_HANDLE key, ByteView value) const {
    return toHex(signWith({CKM_SHA256_HMAC}, key)) == toHex(hmacSha256(value, read("message")));
  }

  Bytes output;
};

}  // namespace

TEST_SUITE_BEGIN("vault/modules/pkcs11_secrets");

TEST_CASE_FIXTURE(SecretToken, "an AES key from the command line does GCM, whole or in parts") {
  import("--aes key", "aes");
  const CK_OBJECT_HANDLE key = keyNamed("aes", CKO_SECRET_KEY);
  CHECK((attribute(key, CKA_VALUE_LEN) == ulongOf(16) && readValue(key) == CKR_ATTRIBUTE_SENSITIVE));
  Bytes nonce = randomBytes(12, 1);
  Bytes associated = randomBytes(21, 2);
  CK_GCM_PARAMS gcm{nonce.data(), nonce.size(), 96, associated.data(), associated.size(), 128};
  CK_MECHANISM mechanism{CKM_AES_GCM, &gcm, sizeof gcm};
  Bytes sealed = gcmByOpenSsl(hex(kKey), nonce, associated, read("message"));
  CHECK((crypt(true, mechanism, key, read("message")) == CKR_OK && output == sealed));

  REQUIRE(api->C_DecryptInit(session, &mechanism, key) == CKR_OK);
  for (size_t at = 0; at < sealed.size(); at += 1000) {
    CHECK(receive([&](CK_BYTE* to, CK_ULONG* size) {
            return api->C_DecryptUpdate(session, &sealed[at], std::min<size_t>(1000, sealed.size() - at), to,
                                        size);
          }) == CKR_OK);
    CHECK(output.empty());
  }
  CHECK(receive([&](CK_BYTE* to, CK_ULONG* size) { return api->C_DecryptFinal(session, to, size); }) ==
        CKR_OK);
  CHECK(output == read("message"));

  sealed[7] ^= 1;
  CHECK(crypt(false, mechanism, key, sealed) == CKR_ENCRYPTED_DATA_INVALID);
  CHECK(crypt(false, mechanism, key, Bytes(15)) == CKR_ENCRYPTED_DATA_LEN_RANGE);
  CHECK(crypt(true, mechanism, key, Bytes(PXC_VAULT_MAX_MESSAGE)) == CKR_DATA_LEN_RANGE);
  CHECK(crypt(true, mechanism, keyNamed("rsa", CKO_PUBLIC_KEY), {}) == CKR_KEY_TYPE_INCONSISTENT);
  gcm.ulTagBits = 96;
  CHECK(crypt(true, mechanism, key, {}) == CKR_MECHANISM_PARAM_INVALID);
}

TEST_CASE_FIXTURE(SecretToken,
                  "a secret key is sensitive unless a session asks otherwise, and never becomes less so") {
  REQUIRE(generateSecret(
              {CKM_AES_KEY_GEN},
              {{CKA_VALUE_LEN, ulongOf(24)}, {CKA_TOKEN, yes()}, {CKA_LABEL, lettersOf("kept")}}) == CKR_OK);
  CHECK((attribute(made, CKA_NEVER_EXTRACTABLE) == yes() && readValue(made) == CKR_ATTRIBUTE_SENSITIVE));
  CHECK(change(made, {{CKA_EXTRACTABLE, yes()}}) == CKR_ATTRIBUTE_READ_ONLY);
  CHECK(copy(made, {{CKA_SENSITIVE, no()}}) == CKR_ATTRIBUTE_READ_ONLY);
  CHECK(generateSecret({CKM_AES_KEY_GEN}, {{CKA_VALUE_LEN, ulongOf(17)}}) == CKR_KEY_SIZE_RANGE);
  CHECK(createSecret(CKK_AES, Bytes(16), {{CKA_TOKEN, yes()}, {CKA_EXTRACTABLE, yes()}}) ==
        CKR_TEMPLATE_INCONSISTENT);

  for (const size_t size : {1, 25, 64, 131}) {
    REQUIRE(createSecret(CKK_GENERIC_SECRET, randomBytes(size, 1)) == CKR_OK);
    CHECK((macsWith(made, randomBytes(size, 1)) && attribute(made, CKA_VALUE_LEN) == ulongOf(size)));
  }
  Bytes mac = signWith({CKM_SHA256_HMAC}, made);
  CHECK(verifyWith({CKM_SHA256_HMAC}, made, mac) == CKR_OK);
  mac.back() ^= 1;
  CHECK(verifyWith({CKM_SHA256_HMAC}, made, mac) == CKR_SIGNATURE_INVALID);

  REQUIRE(generateSecret({CKM_GENERIC_SECRET_KEY_GEN},
                         {{CKA_VALUE_LEN, ulongOf(20)}, {CKA_SENSITIVE, no()}}) == CKR_OK);
  const CK_OBJECT_HANDLE readable = made;
  const Bytes value = attribute(readable, CKA_VALUE);
  CHECK((value.size() == 20 && macsWith(readable, value)));
  REQUIRE(copy(readable, {{CKA_TOKEN, yes()}, {CKA_EXTRACTABLE, no()}, {CKA_LABEL, lettersOf("mac")}}) ==
          CKR_OK);
  REQUIRE(change(readable, {{CKA_SENSITIVE, yes()}}) == CKR_OK);
  CHECK((readValue(readable) == CKR_ATTRIBUTE_SENSITIVE && readValue(made) == CKR_ATTRIBUTE_SENSITIVE));

  restartDaemon();
  CHECK(macsWith(keyNamed("mac", CKO_SECRET_KEY), value));
  CHECK(api->C_DestroyObject(session, keyNamed("mac", CKO_SECRET_KEY)) == CKR_OK);
  CHECK(listing() == "NAME ec kept rsa\n");
}

TEST_CASE_FIXTURE(SecretToken, "only an extractable key is wrapped, and a damaged one is not unwrapped") {
  const Bytes wrapping = randomBytes(32, 1);
  REQUIRE(createSecret(CKK_AES, wrapping) == CKR_OK);
  const CK_OBJECT_HANDLE wrapper = made;
  const Values generic = {{CKA_CLASS, ulongOf(CKO_SECRET_KEY)}, {CKA_KEY_TYPE, ulongOf(CKK_GENERIC_SECRET)}};
  for (const auto& [type, size] : {std::pair<CK_MECHANISM_TYPE, size_t>(CKM_AES_KEY_WRAP, 32), {kKwp, 21}}) {
    const Bytes value = randomBytes(size, 2);
    REQUIRE(createSecret(CKK_GENERIC_SECRET, value, {{CKA_EXTRACTABLE, yes()}}) == CKR_OK);
    CHECK(readValue(made) == CKR_ATTRIBUTE_SENSITIVE);
    REQUIRE(wrap({type}, wrapper, made) == CKR_OK);
    Bytes wrapped = output;
    CHECK(wrapped == keyWrapByOpenSsl(wrapping, value, type == kKwp));
    CHECK((crypt(false, {type}, wrapper, wrapped) == CKR_OK && output == value));
    REQUIRE(unwrap({type}, wrapper, wrapped, generic) == CKR_OK);
    CHECK(macsWith(made, value));
    CHECK(wrap({type}, wrapper, made) == CKR_KEY_UNEXTRACTABLE);
    wrapped[3] ^= 1;
    CHECK(unwrap({type}, wrapper, wrapped, generic) == CKR_WRAPPED_KEY_INVALID);
  }
  CHECK(wrap({kKwp}, wrapper, keyNamed("rsa")) == CKR_KEY_UNEXTRACTABLE);
  CHECK(wrap({kKwp}, keyNamed("rsa"), wrapper) == CKR_WRAPPING_KEY_TYPE_INCONSISTENT);

  write("value", wrapping);
  must(
      "openssl pkeyutl -encrypt -pubin -inkey rsa.pub -pkeyopt rsa_padding_mode:oaep -in value -out wrapped");
  CK_RSA_PKCS_OAEP_PARAMS oaep{CKM_SHA_1, CKG_MGF1_SHA1};
  REQUIRE(unwrap({CKM_RSA_PKCS_OAEP, &oaep, sizeof oaep}, keyNamed("rsa"), read("wrapped"), generic) ==
          CKR_OK);
  CHECK(macsWith(made, wrapping));
}

TEST_CASE_FIXTURE(SecretToken, "ECDH on each curve derives OpenSSL's secret, raw or by X9.63") {
  for (const auto& [kind, generation, parameters, size] :
       {std::tuple<const char*, CK_MECHANISM_TYPE, const char*, int>(kEc, CKM_EC_KEY_PAIR_GEN,
                                                                     "06082a8648ce3d030107", 65),
        {kP384, CKM_EC_KEY_PAIR_GEN, "06052b81040022", 97},
        {"-algorithm X25519", 0x1056, "130a63757276653235353139", 32}}) {
    REQUIRE(generatePair({generation}, {{CKA_EC_PARAMS, hex(parameters)}}, {}) == CKR_OK);
    const CK_OBJECT_HANDLE own = made;
    write("own.der", attribute(madePublic, CKA_PUBLIC_KEY_INFO));
    must(
        fmt::format("openssl genpkey {} -out peer.key && openssl pkey -in peer.key -pubout -outform DER | "
                    "tail -c {} >peer && "
                    "openssl pkeyutl -derive -inkey peer.key -peerkey own.der -peerform DER -out secret",
                    kind, size));
    Bytes peer = read("peer");
    REQUIRE(derive(own, peer, {}) == CKR_OK);
    CHECK(attribute(made, CKA_VALUE) == read("secret"));

    must(
        fmt::format("openssl kdf -binary -out derived -keylen 40 -kdfopt digest:SHA256 -kdfopt hexkey:{} "
                    "-kdfopt hexinfo:0102 X963KDF",
                    toHex(read("secret"))));
    peer.insert(peer.begin(), {4, static_cast<uint8_t>(size)});
    REQUIRE(derive(own, peer, {{CKA_VALUE_LEN, ulongOf(40)}, {CKA_SENSITIVE, yes()}}, CKD_SHA256_KDF,
                   {1, 2}) == CKR_OK);
    CHECK((macsWith(made, read("derived")) && readValue(made) == CKR_ATTRIBUTE_SENSITIVE));

    std::fill(peer.begin() + (size == 32 ? 2 : 3), peer.end(), 0);
    CHECK(derive(own, peer, {}) == CKR_MECHANISM_PARAM_INVALID);
    CHECK(derive(own, read("peer"), {{CKA_VALUE_LEN, ulongOf(49)}}) == CKR_KEY_SIZE_RANGE);
    CHECK(derive(madePublic, read("peer"), {}) == CKR_KEY_FUNCTION_NOT_PERMITTED);
  }
}

TEST_CASE_FIXTURE(SecretToken, "Ed25519 and P-384 keys are made, imported, and sign as OpenSSL expects") {
  const Bytes privateKey = randomBytes(32, 1);
  const Values edwards = {{CKA_KEY_TYPE, ulongOf(CKK_EC_EDWARDS)}, {CKA_EC_PARAMS, hex("06032b6570")}};
  Values half = edwards;
  half.insert({{CKA_CLASS, ulongOf(CKO_PRIVATE_KEY)}, {CKA_VALUE, privateKey}});
  REQUIRE(create(half) == CKR_OK);
  Bytes signature = signWith({CKM_EDDSA}, made);
  CHECK(signature == ed25519ByOpenSsl(privateKey, read("message")));
  half = edwards;
  half.insert({{CKA_CLASS, ulongOf(CKO_PUBLIC_KEY)}, {CKA_EC_POINT, rawPublicKeyOf("ED25519", privateKey)}});
  REQUIRE(create(half) == CKR_OK);
  CHECK(verifyWith({CKM_EDDSA}, made, signature) == CKR_OK);
  signature[40] ^= 1;
  CHECK(verifyWith({CKM_EDDSA}, made, signature) == CKR_SIGNATURE_INVALID);

  REQUIRE(generatePair({CKM_EC_EDWARDS_KEY_PAIR_GEN}, edwards, {}) == CKR_OK);
  CHECK(verifyWith({CKM_EDDSA}, madePublic, signWith({CKM_EDDSA}, made)) == CKR_OK);
  CHECK(beginSigning({CKM_ECDSA}, made) == CKR_KEY_TYPE_INCONSISTENT);
  CHECK(generatePair({CKM_EC_EDWARDS_KEY_PAIR_GEN}, {{CKA_EC_PARAMS, p256()}}, {}) ==
        CKR_CURVE_NOT_SUPPORTED);

  addKey("wide", kP384);
  REQUIRE(create({{CKA_CLASS, ulongOf(CKO_PRIVATE_KEY)},
                  {CKA_KEY_TYPE, ulongOf(CKK_EC)},
                  {CKA_EC_PARAMS, hex("06052b81040022")},
                  {CKA_VALUE, numberIn("wide.key", "priv")}}) == CKR_OK);
  for (const CK_MECHANISM_TYPE type : {CKM_ECDSA_SHA384, CKM_ECDSA_SHA512})
    CHECK(verifyWith({type}, keyNamed("wide", CKO_PUBLIC_KEY), signWith({type}, made)) == CKR_OK);
}

TEST_CASE_FIXTURE(SecretToken, "a saved digest goes on in another session, as when Java clones one") {
  Bytes state(64);
  CK_ULONG size = state.size();
  CHECK(api->C_GetOperationState(session, state.data(), &size) == CKR_OPERATION_NOT_INITIALIZED);
  CK_MECHANISM mechanism{CKM_SHA256};
  Bytes text = lettersOf("abc");
  REQUIRE(api->C_DigestInit(session, &mechanism) == CKR_OK);
  REQUIRE(api->C_DigestUpdate(session, text.data(), 2) == CKR_OK);
  REQUIRE(api->C_GetOperationState(session, state.data(), &size) == CKR_OK);
  const CK_SESSION_HANDLE other = openSession(0);
  REQUIRE(api->C_SetOperationState(other, state.data(), size, 0, 0) == CKR_OK);
  for (const CK_SESSION_HANDLE each : {session, other}) {
    Bytes digest(32);
    CK_ULONG digestSize = digest.size();
    REQUIRE(api->C_DigestUpdate(each, &text[2], 1) == CKR_OK);
    REQUIRE(api->C_DigestFinal(each, digest.data(), &digestSize) == CKR_OK);
    CHECK(toHex(digest) == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  }
  state[0] ^= 1;
  CHECK(api->C_SetOperationState(other, state.data(), size, 0, 0) == CKR_SAVED_STATE_INVALID);
}

TEST_SUITE_END();

}  // namespace pxc::test
