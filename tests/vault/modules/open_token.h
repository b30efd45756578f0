// A running vault, with the PKCS#11 module loaded and a session open.
#pragma once

#include <dlfcn.h>
#include <p11-kit/pkcs11.h>

#include "tests/vault/modules/public_check.h"

namespace pxc::test {

using Handles = std::vector<CK_OBJECT_HANDLE>;

class OpenToken : public VaultWithKeys {
 public:
  OpenToken() : module_(dlopen(pkcs11Module().c_str(), RTLD_NOW)) {
    REQUIRE(module_);
    REQUIRE(reinterpret_cast<CK_C_GetFunctionList>(dlsym(module_.get(), "C_GetFunctionList"))(&api) ==
            CKR_OK);
    REQUIRE(api->C_Initialize(nullptr) == CKR_OK);
    session = openSession();
  }
  ~OpenToken() override { api->C_Finalize(nullptr); }

  CK_SESSION_HANDLE openSession(CK_FLAGS flags = 0) const {
    CK_SESSION_HANDLE opened = CK_INVALID_HANDLE;
    api->C_OpenSession(0, CKF_SERIAL_SESSION | flags, nullptr, nullptr, &opened);
    return opened;
  }

  Handles search(std::vector<CK_ATTRIBUTE> wanted) const {
    Handles found;
    if (api->C_FindObjectsInit(session, wanted.data(), wanted.size()) != CKR_OK) return found;
    CK_OBJECT_HANDLE object = 0;
    for (CK_ULONG size = 0; api->C_FindObjects(session, &object, 1, &size) == CKR_OK && size == 1;)
      found.push_back(object);
    api->C_FindObjectsFinal(session);
    return found;
  }

  CK_OBJECT_HANDLE keyNamed(std::string name, CK_OBJECT_CLASS half = CKO_PRIVATE_KEY) const {
    const Handles found = search({{CKA_CLASS, &half, sizeof half}, {CKA_LABEL, name.data(), name.size()}});
    return found.size() == 1 ? found[0] : CK_INVALID_HANDLE;
  }

  Bytes attribute(CK_OBJECT_HANDLE object, CK_ATTRIBUTE_TYPE type) const {
    CK_ATTRIBUTE request{type};
    REQUIRE(api->C_GetAttributeValue(session, object, &request, 1) == CKR_OK);
    Bytes bytes(request.ulValueLen);
    request.pValue = bytes.data();
    REQUIRE(api->C_GetAttributeValue(session, object, &request, 1) == CKR_OK);
    return bytes;
  }

  CK_RV beginSigning(CK_MECHANISM mechanism, CK_OBJECT_HANDLE key) const {
    return api->C_SignInit(session, &mechanism, key);
  }

  // Uses the key "rsa". It is thread-safe.
  bool signsWell(CK_SESSION_HANDLE in, CK_OBJECT_HANDLE key, Bytes message) const {
    CK_MECHANISM mechanism{CKM_SHA256_RSA_PKCS};
    Bytes signature(256);
    CK_ULONG size = signature.size();
    return api->C_SignInit(in, &mechanism, key) == CKR_OK &&
           api->C_Sign(in, message.data(), message.size(), signature.data(), &size) == CKR_OK &&
           verifies(read("rsa.pub"), message, signature);
  }

  CK_FUNCTION_LIST* api = nullptr;
  CK_SESSION_HANDLE session = CK_INVALID_HANDLE;

 private:
  Owned<void, dlclose> module_;
};

}  // namespace pxc::test
