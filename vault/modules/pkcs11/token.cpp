#include "vault/modules/pkcs11/token.h"

#include <unistd.h>

#include <cstdlib>

#include "base/error.h"
#include "vault/modules/pkcs11/boundary.h"

namespace pxc::pkcs11 {
namespace {

// Anyone can grant a key to the caller, and ssh-keygen would print it for authorized_keys among the caller's
// own.
bool hasTrustedOwner(const pxc_vault_key_info& key) {
  const char* named = secure_getenv("PIXELCRYPT_VAULT_KEY_OWNER");
  return key.owner == geteuid() || key.owner == 0 || (named != nullptr && named == std::to_string(key.owner));
}

}  // namespace

CK_SESSION_HANDLE Token::openSession(CK_FLAGS flags) {
  require((flags & CKF_SERIAL_SESSION) != 0, CKR_SESSION_PARALLEL_NOT_SUPPORTED);
  const std::scoped_lock lock(mutex_);
  sessions_.emplace(++latestSession_,
                    std::make_shared<Session>(flags & (CKF_SERIAL_SESSION | CKF_RW_SESSION)));
  return latestSession_;
}

void Token::closeSession(CK_SESSION_HANDLE handle) {
  const std::scoped_lock lock(mutex_);
  require(sessions_.erase(handle) == 1, CKR_SESSION_HANDLE_INVALID);
  if (sessions_.empty()) loggedIn_ = false;
}

void Token::closeAllSessions() {
  const std::scoped_lock lock(mutex_);
  sessions_.clear();
  loggedIn_ = false;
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

CK_OBJECT_HANDLE Token::handleOf(const pxc_vault_key_info& key, CK_OBJECT_CLASS half) {
  CK_OBJECT_HANDLE& handle = handles_[{key.key, half}];
  if (handle == CK_INVALID_HANDLE) {
    objects_.emplace_back(key, half);
    handle = objects_.size();
  }
  return handle;
}

std::deque<CK_OBJECT_HANDLE> Token::search(std::span<const CK_ATTRIBUTE> wanted) {
  const std::vector<pxc_vault_key_info> keys = keyring().list();
  const std::scoped_lock lock(mutex_);
  std::deque<CK_OBJECT_HANDLE> found;
  for (const pxc_vault_key_info& key : keys) {
    if (!hasTrustedOwner(key)) continue;
    try {
      for (const CK_OBJECT_CLASS half : {CKO_PRIVATE_KEY, CKO_PUBLIC_KEY}) {
        const CK_OBJECT_HANDLE handle = handleOf(key, half);
        if (objects_[handle - 1].matches(wanted)) found.push_back(handle);
      }
    } catch (const Error& error) {
      report(fmt::format("key '{}' is left out: {}", key.name, error.what()));
    }
  }
  return found;
}

const Object& Token::object(CK_OBJECT_HANDLE handle, CK_RV ifInvalid) const {
  const std::scoped_lock lock(mutex_);
  require(handle != CK_INVALID_HANDLE && handle <= objects_.size(), ifInvalid);
  return objects_[handle - 1];
}

}  // namespace pxc::pkcs11
