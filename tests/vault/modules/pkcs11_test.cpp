// The PKCS#11 module, through the standard's API.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "tests/vault/modules/open_token.h"

namespace pxc::test {

TEST_SUITE_BEGIN("vault/modules/pkcs11");

TEST_CASE_FIXTURE(OpenToken, "the library, its slot and its sessions keep the standard's rules") {
  CHECK(api->C_Initialize(nullptr) == CKR_CRYPTOKI_ALREADY_INITIALIZED);
  CK_SLOT_ID slot = 9;
  CK_ULONG slots = 0;
  CHECK(api->C_GetSlotList(CK_TRUE, &slot, &slots) == CKR_BUFFER_TOO_SMALL);
  CHECK(api->C_GetSlotList(CK_TRUE, &slot, &slots) == CKR_OK);
  CHECK((slots == 1 && slot == 0));
  CHECK(api->C_GetSlotList(CK_TRUE, nullptr, nullptr) == CKR_ARGUMENTS_BAD);
  CK_TOKEN_INFO token{};
  CHECK(api->C_GetTokenInfo(1, &token) == CKR_SLOT_ID_INVALID);
  CHECK(api->C_GetTokenInfo(0, &token) == CKR_OK);
  CHECK((token.flags & CKF_LOGIN_REQUIRED) == 0);
  CHECK(token.ulSessionCount == 1);
  CK_SESSION_HANDLE parallel = 0;
  CHECK(api->C_OpenSession(0, 0, nullptr, nullptr, &parallel) == CKR_SESSION_PARALLEL_NOT_SUPPORTED);
  CHECK(api->C_DestroyObject(session, keyNamed("rsa")) == CKR_SESSION_READ_ONLY);

  CHECK(api->C_Logout(session) == CKR_USER_NOT_LOGGED_IN);
  CHECK(api->C_Login(session, CKU_CONTEXT_SPECIFIC, nullptr, 0) == CKR_OPERATION_NOT_INITIALIZED);
  CHECK(api->C_Login(session, CKU_USER, nullptr, 0) == CKR_OK);
  CK_SESSION_INFO info{};
  CHECK(api->C_GetSessionInfo(openSession(), &info) == CKR_OK);
  CHECK(info.state == CKS_RO_USER_FUNCTIONS);
  CHECK(api->C_CloseAllSessions(0) == CKR_OK);
  CHECK(api->C_GetSessionInfo(session, &info) == CKR_SESSION_HANDLE_INVALID);

  CHECK(api->C_Finalize(nullptr) == CKR_OK);
  CHECK(api->C_GetTokenInfo(0, &token) == CKR_CRYPTOKI_NOT_INITIALIZED);
  const auto useMutex = [](void* /*mutex*/) -> CK_RV { return CKR_OK; };
  CK_C_INITIALIZE_ARGS options{nullptr, useMutex, useMutex, useMutex};
  CHECK(api->C_Initialize(&options) == CKR_ARGUMENTS_BAD);
  options.CreateMutex = [](void** /*mutex*/) -> CK_RV { return CKR_OK; };
  CHECK(api->C_Initialize(&options) == CKR_CANT_LOCK);
  options.flags = CKF_OS_LOCKING_OK;
  CHECK(api->C_Initialize(&options) == CKR_OK);
}

TEST_CASE_FIXTURE(OpenToken, "objects show their public parts, and keep their handles") {
  const CK_OBJECT_HANDLE rsa = keyNamed("rsa");
  const CK_OBJECT_HANDLE ec = keyNamed("ec");
  CHECK(search({}).size() == 4);
  Bytes id = attribute(rsa, CKA_ID);
  CHECK(search({{CKA_ID, id.data(), id.size()}}) == Handles{rsa, keyNamed("rsa", CKO_PUBLIC_KEY)});
  must("openssl pkey -pubin -in ec.pub -outform DER -out ec.der");
  CHECK(attribute(ec, CKA_PUBLIC_KEY_INFO) == read("ec.der"));

  std::array<uint8_t, 8> small{};
  for (const auto& [key, type, result] : {std::tuple{rsa, CKA_PRIME_1, CKR_ATTRIBUTE_SENSITIVE},
                                          {rsa, CKA_PRIVATE_EXPONENT, CKR_ATTRIBUTE_SENSITIVE},
                                          {ec, CKA_VALUE, CKR_ATTRIBUTE_SENSITIVE},
                                          {ec, CKA_MODULUS, CKR_ATTRIBUTE_TYPE_INVALID},
                                          {rsa, CKA_MODULUS, CKR_BUFFER_TOO_SMALL}}) {
    CK_BBOOL sensitive = CK_FALSE;
    std::array<CK_ATTRIBUTE, 2> requests = {
        {{type, small.data(), small.size()}, {CKA_SENSITIVE, &sensitive, 1}}};
    CHECK(api->C_GetAttributeValue(session, key, requests.data(), 2) == result);
    CHECK(requests[0].ulValueLen == CK_UNAVAILABLE_INFORMATION);
    CHECK(sensitive == CK_TRUE);
  }
  CHECK(api->C_GetAttributeValue(session, 99, nullptr, 0) == CKR_OBJECT_HANDLE_INVALID);

  addKey("a-pss", kRsaPss);
  must("pixelcrypt-vault delete --name ec");
  restartDaemon();
  CHECK(keyNamed("rsa") == rsa);
  CHECK(signsWell(session, rsa, {1}));
  CHECK(keyNamed("ec") == CK_INVALID_HANDLE);
  CHECK(beginSigning({CKM_RSA_PKCS}, keyNamed("a-pss")) == CKR_MECHANISM_INVALID);
  Bytes signature(64);
  CK_ULONG size = signature.size();
  CHECK(beginSigning({CKM_ECDSA_SHA256}, ec) == CKR_OK);
  CHECK(api->C_SignFinal(session, signature.data(), &size) == CKR_KEY_HANDLE_INVALID);
}

TEST_CASE_FIXTURE(OpenToken, "a signature outlasts a length query and a small buffer, but no other error") {
  const CK_OBJECT_HANDLE rsa = keyNamed("rsa");
  Bytes message = read("message");
  Bytes signature(300);
  CK_ULONG size = 0;
  const auto sign = [&](size_t length, uint8_t* to) {
    return api->C_Sign(session, message.data(), length, to, &size);
  };
  REQUIRE(beginSigning({CKM_SHA256_RSA_PKCS}, rsa) == CKR_OK);
  CHECK(beginSigning({CKM_SHA256_RSA_PKCS}, rsa) == CKR_OPERATION_ACTIVE);
  CHECK(sign(message.size(), nullptr) == CKR_OK);
  CHECK(size-- == 256);
  CHECK(sign(message.size(), signature.data()) == CKR_BUFFER_TOO_SMALL);
  CHECK(std::exchange(size, signature.size()) == 256);
  CHECK(sign(message.size(), signature.data()) == CKR_OK);
  CHECK(verifies(read("rsa.pub"), message, {signature.data(), size}));
  CHECK(sign(message.size(), signature.data()) == CKR_OPERATION_NOT_INITIALIZED);

  REQUIRE(beginSigning({CKM_RSA_PKCS}, rsa) == CKR_OK);
  CHECK(sign(246, signature.data()) == CKR_DATA_LEN_RANGE);
  CHECK(sign(245, signature.data()) == CKR_OPERATION_NOT_INITIALIZED);
  REQUIRE(beginSigning({CKM_RSA_PKCS}, rsa) == CKR_OK);
  CHECK(sign(245, signature.data()) == CKR_OK);

  CHECK(beginSigning({CKM_ECDSA}, rsa) == CKR_KEY_TYPE_INCONSISTENT);
  CHECK(beginSigning({CKM_RSA_X_509}, rsa) == CKR_MECHANISM_INVALID);
  CHECK(beginSigning({CKM_RSA_PKCS}, 99) == CKR_KEY_HANDLE_INVALID);
  CHECK(beginSigning({CKM_RSA_PKCS}, keyNamed("rsa", CKO_PUBLIC_KEY)) == CKR_KEY_FUNCTION_NOT_PERMITTED);
  CHECK(beginSigning({CKM_RSA_PKCS_PSS}, rsa) == CKR_MECHANISM_PARAM_INVALID);
  CK_RSA_PKCS_PSS_PARAMS pss{CKM_SHA256, CKG_MGF1_SHA256, 223};
  CHECK(beginSigning({CKM_RSA_PKCS_PSS, &pss, sizeof pss}, rsa) == CKR_MECHANISM_PARAM_INVALID);
  pss.sLen = 222;
  CHECK(beginSigning({CKM_SHA384_RSA_PKCS_PSS, &pss, sizeof pss}, rsa) == CKR_MECHANISM_PARAM_INVALID);
  REQUIRE(beginSigning({CKM_RSA_PKCS_PSS, &pss, sizeof pss}, rsa) == CKR_OK);
  CHECK(sign(32, signature.data()) == CKR_OK);
}

TEST_CASE_FIXTURE(OpenToken, "OAEP takes a label, and tells the exact length") {
  const Bytes secret = randomBytes(40, 1);
  write("secret", secret);
  must(
      "openssl pkeyutl -encrypt -pubin -inkey rsa.pub -in secret -out sealed -pkeyopt rsa_padding_mode:oaep "
      "-pkeyopt rsa_oaep_md:sha384 -pkeyopt rsa_mgf1_md:sha1 -pkeyopt rsa_oaep_label:c0ffee");
  Bytes sealed = read("sealed");
  Bytes label = hex("c0ffee");
  CK_RSA_PKCS_OAEP_PARAMS oaep{CKM_SHA384, CKG_MGF1_SHA1, CKZ_DATA_SPECIFIED, label.data(), label.size()};
  CK_MECHANISM mechanism{CKM_RSA_PKCS_OAEP, &oaep, sizeof oaep};
  Bytes opened(secret.size());
  CK_ULONG size = 0;
  const auto decrypt = [&](uint8_t* to) {
    return api->C_Decrypt(session, sealed.data(), sealed.size(), to, &size);
  };

  REQUIRE(api->C_DecryptInit(session, &mechanism, keyNamed("rsa")) == CKR_OK);
  label[0] = 0;
  CHECK(decrypt(nullptr) == CKR_OK);
  CHECK(std::exchange(size, 39) >= 40);
  CHECK(decrypt(opened.data()) == CKR_BUFFER_TOO_SMALL);
  REQUIRE(size == 40);
  CHECK(decrypt(opened.data()) == CKR_OK);
  CHECK(opened == secret);

  REQUIRE(api->C_DecryptInit(session, &mechanism, keyNamed("rsa")) == CKR_OK);
  CHECK(decrypt(opened.data()) == CKR_ENCRYPTED_DATA_INVALID);
  CHECK(decrypt(opened.data()) == CKR_OPERATION_NOT_INITIALIZED);
}

TEST_CASE_FIXTURE(OpenToken, "threads sign at once, and a forked child starts afresh") {
  const CK_OBJECT_HANDLE rsa = keyNamed("rsa");
  std::atomic<int> good = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const CK_SESSION_HANDLE own = openSession();
      for (uint8_t i = 0; i < 50; ++i) good += static_cast<int>(signsWell(own, rsa, {i}));
    });
  }
  threads.clear();
  CHECK(good == 200);

  const pid_t child = fork();
  if (child == 0) {
    const bool fresh =
        api->C_CloseSession(session) == CKR_CRYPTOKI_NOT_INITIALIZED && api->C_Initialize(nullptr) == CKR_OK;
    session = openSession();
    _exit(fresh && signsWell(session, keyNamed("rsa"), {1}) && api->C_Finalize(nullptr) == CKR_OK ? 0 : 1);
  }
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
  CHECK(signsWell(session, rsa, {2}));
}

TEST_SUITE_END();

}  // namespace pxc::test
