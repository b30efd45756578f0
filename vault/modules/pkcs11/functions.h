// What the files of the standard's functions share.
#pragma once

#include "vault/modules/pkcs11/boundary.h"
#include "vault/modules/pkcs11/token.h"

namespace pxc::pkcs11 {

// Throws unless this process has called C_Initialize.
Token& token();

// A session that this thread has to itself, and that another's C_CloseSession does not destroy.
class HeldSession {
 public:
  explicit HeldSession(CK_SESSION_HANDLE handle)
      : session_(token().session(handle)), lock_(session_->mutex) {}
  Session& operator*() const { return *session_; }
  Session* operator->() const { return session_.get(); }

 private:
  std::shared_ptr<Session> session_;
  std::scoped_lock<std::mutex> lock_;
};

template <typename Operation>
Operation& active(std::optional<Operation>& operation) {
  if (!operation) throw Refusal(CKR_OPERATION_NOT_INITIALIZED);
  return *operation;
}

constexpr CK_ULONG kMaxTemplateSize = 1024;

inline Caller callerIn(CK_SESSION_HANDLE handle) {
  return {handle, (token().session(handle)->flags & CKF_RW_SESSION) != 0};
}

inline Template givenTemplate(const CK_ATTRIBUTE* attributes, CK_ULONG size) {
  require(size <= kMaxTemplateSize, CKR_ARGUMENTS_BAD);
  return givenArray(attributes, size);
}

void addObjectFunctions(CK_FUNCTION_LIST& list);
void addCryptoFunctions(CK_FUNCTION_LIST& list);
void addSecretKeyFunctions(CK_FUNCTION_LIST& list);

}  // namespace pxc::pkcs11
