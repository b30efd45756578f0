// The sessions of all shielded processes. It is thread-safe.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "vault/daemon/connection.h"
#include "vault/engine/engine.h"

namespace pxc::vault {

// The limit on successive forks with no exec between them.
constexpr size_t kMaxGenerations = 4096;
// This is below the limit on a user's connections, so that one is left with which to stop the daemon.
constexpr ptrdiff_t kMaxSessionsPerUser = 240;

class ShieldSessions {
 public:
  // While any session exists, the engine's watchdog is suspended, since the processes' memory would be lost
  // with the page key.
  explicit ShieldSessions(VaultEngine& engine) : engine_(engine) {}

  // Gives the connection an owner number that was never used. A fork token adds its creator's pages, and is
  // used up.
  void enrol(Connection& connection, const std::optional<ForkToken>& forkToken);
  // The new token replaces the connection's earlier one, and expires when the connection closes.
  ForkToken createForkToken(const Connection& connection);
  // Call this after the connection has been marked as closed.
  void remove(const Connection& connection);

  uint32_t count() const;
  // Stops further enrolments, and returns whether they are stopped. Without `force`, it stops them only if
  // there is no session.
  bool close(bool force);

 private:
  struct PendingFork {
    ForkToken forkToken;
    std::vector<InheritedPages> inheritance;
  };

  std::vector<InheritedPages> redeem(const ForkToken& forkToken);

  VaultEngine& engine_;
  mutable std::mutex mutex_;
  std::map<const Connection*, std::optional<PendingFork>> sessions_;
  uint64_t lastOwner_ = 0;
  bool isClosed_ = false;
};

// Throws PXC_ERROR_STATE unless the connection is enrolled.
void requireSession(const Connection& connection);

}  // namespace pxc::vault
