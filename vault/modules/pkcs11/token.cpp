#include "vault/modules/pkcs11/token.h"

namespace pxc::pkcs11 {

CK_SESSION_HANDLE Token::openSession(CK_FLAGS flags) {
  require((flags & CKF_SERIAL_SESSION) != 0, CKR_SESSION_PARALLEL_NOT_SUPPORTED);
  const std::scoped_lock lock(mutex_);
  sessions_.emplace(++latestSession_,
                    std::make_shared<Session>(flags & (CKF_SERIAL_SESSION | CKF_RW_SESSION)));
  return latestSession_;
}

void Token::closeSession(CK_SESSION_HANDLE handle) {
  std::unique_lock lock(mutex_);
  require(sessions_.erase(handle) == 1, CKR_SESSION_HANDLE_INVALID);
  if (sessions_.empty()) loggedIn_ = false;
  lock.unlock();
  objects_.destroyObjectsOf(handle);
}

void Token::closeAllSessions() {
  std::unique_lock lock(mutex_);
  const auto closed = std::exchange(sessions_, {});
  loggedIn_ = false;
  lock.unlock();
  for (const auto& [handle, session] : closed) objects_.destroyObjectsOf(handle);
}

std::shared_ptr<Session> Token::session(CK_SESSION_HANDLE handle) const {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(handle);
  require(found != sessions_.end(), CKR_SESSION_HANDLE_INVALID);
  return found->second;
}

CK_SESSION_INFO Token::describe(const Session& session) const {
  const std::scoped_lock lock(mutex_);
  const bool writes = (session.flags & CKF_RW_SESSION) != 0;
  const CK_STATE asUser = writes ? CKS_RW_USER_FUNCTIONS : CKS_RO_USER_FUNCTIONS;
  const CK_STATE asPublic = writes ? CKS_RW_PUBLIC_SESSION : CKS_RO_PUBLIC_SESSION;
  return {.slotID = kSlot, .state = loggedIn_ ? asUser : asPublic, .flags = session.flags};
}

CK_ULONG Token::countSessions(CK_FLAGS flags) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count_if(sessions_,
                               [&](const auto& entry) { return (entry.second->flags & flags) == flags; });
}

void Token::logIn() {
  const std::scoped_lock lock(mutex_);
  require(!loggedIn_, CKR_USER_ALREADY_LOGGED_IN);
  loggedIn_ = true;
}

void Token::logOut() {
  const std::scoped_lock lock(mutex_);
  require(loggedIn_, CKR_USER_NOT_LOGGED_IN);
  loggedIn_ = false;
}

}  // namespace pxc::pkcs11
