// All the state between C_Initialize and C_Finalize. It is thread-safe.
#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <deque>
#include <mutex>

#include "vault/modules/pkcs11/ciphers.h"
#include "vault/modules/pkcs11/object_table.h"
#include "vault/modules/pkcs11/saved_digests.h"

namespace pxc::pkcs11 {

constexpr CK_SLOT_ID kSlot = 0;

struct Session {
  explicit Session(CK_FLAGS openedWith) : flags(openedWith) {}

  const CK_FLAGS flags;
  std::mutex mutex;  // guards the members below
  std::optional<std::deque<CK_OBJECT_HANDLE>> found;
  std::optional<Signing> signing;
  std::optional<Decryption> decryption;
  std::optional<Verification> verification;
  std::optional<Encryption> encryption;
  std::optional<Digesting> digesting;
};

class Token {
 public:
  bool isInherited() const { return process_ != getpid(); }
  // This is all that a forked child may do with its parent's token, whose locks may be held for ever.
  void disconnect() { keyring_.reset(); }
  const plugin::Keyring& keyring() const { return *keyring_; }

  CK_SESSION_HANDLE openSession(CK_FLAGS flags);
  void closeSession(CK_SESSION_HANDLE handle);
  void closeAllSessions();
  std::shared_ptr<Session> session(CK_SESSION_HANDLE handle) const;
  CK_SESSION_INFO describe(const Session& session) const;
  // Counts the sessions that were opened with these flags.
  CK_ULONG countSessions(CK_FLAGS flags) const;

  // The daemon knows the caller by its user, so this changes only the state that sessions report.
  void logIn();
  void logOut();

  ObjectTable& objects() { return objects_; }
  SavedDigests& savedDigests() { return savedDigests_; }

 private:
  const pid_t process_ = getpid();
  std::unique_ptr<plugin::Keyring> keyring_ = std::make_unique<plugin::Keyring>(nullptr);
  ObjectTable objects_{keyring_->client()};
  SavedDigests savedDigests_;

  mutable std::mutex mutex_;
  std::map<CK_SESSION_HANDLE, std::shared_ptr<Session>> sessions_;
  CK_SESSION_HANDLE latestSession_ = CK_INVALID_HANDLE;
  bool loggedIn_ = false;
};

}  // namespace pxc::pkcs11
