#include "vault/daemon/sessions.h"

#include <openssl/crypto.h>

#include <algorithm>

#include "base/host_crypto.h"

namespace pxc::vault {

void requireSession(const Connection& connection) {
  if (!connection.session.isEnrolled() || connection.isClosed)
    fail(PXC_ERROR_STATE, "this operation needs a shielded process's connection; enrol it first");
}

std::vector<InheritedPages> ShieldSessions::redeem(const ForkToken& forkToken) {
  for (auto& [connection, pending] : sessions_) {
    if (!pending || CRYPTO_memcmp(pending->forkToken.data(), forkToken.data(), forkToken.size()) != 0)
      continue;
    std::vector<InheritedPages> inheritance = std::move(pending->inheritance);
    pending.reset();
    return inheritance;
  }
  fail(PXC_ERROR_DENIED, "the fork token is unknown, or has already been used");
}

void ShieldSessions::enrol(Connection& connection, const std::optional<ForkToken>& forkToken) {
  const std::lock_guard lock(mutex_);
  if (isClosed_ || connection.isClosed)
    fail(PXC_ERROR_UNAVAILABLE, "the vault is stopping; try again once it has restarted");
  if (connection.session.isEnrolled()) fail(PXC_ERROR_STATE, "the connection is enrolled already");
  const auto isOfUser = [&](const auto& session) { return session.first->peer.user == connection.peer.user; };
  if (std::ranges::count_if(sessions_, isOfUser) >= kMaxSessionsPerUser)
    fail(PXC_ERROR_LIMIT, "a user has at most {} shielded processes; run fewer at once", kMaxSessionsPerUser);
  std::vector<InheritedPages> inherited = forkToken ? redeem(*forkToken) : std::vector<InheritedPages>();
  sessions_[&connection].reset();
  engine_.holdWatchdog(true);
  connection.session.enrol(++lastOwner_, std::move(inherited));
}

ForkToken ShieldSessions::createForkToken(const Connection& connection) {
  const std::lock_guard lock(mutex_);
  requireSession(connection);
  PendingFork pending{.inheritance = connection.session.inheritance()};
  if (pending.inheritance.size() > kMaxGenerations)
    fail(PXC_ERROR_LIMIT, "a shielded process has at most {} ancestors since an exec", kMaxGenerations);
  fillFromKernel(pending.forkToken);
  return sessions_.at(&connection).emplace(std::move(pending)).forkToken;
}

void ShieldSessions::remove(const Connection& connection) {
  const std::lock_guard lock(mutex_);
  sessions_.erase(&connection);
  engine_.holdWatchdog(!sessions_.empty());
}

uint32_t ShieldSessions::count() const {
  const std::lock_guard lock(mutex_);
  return static_cast<uint32_t>(sessions_.size());
}

bool ShieldSessions::close(bool force) {
  const std::lock_guard lock(mutex_);
  if (force || sessions_.empty()) isClosed_ = true;
  return isClosed_;
}

}  // namespace pxc::vault
