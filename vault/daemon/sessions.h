// The connections of shielded processes. Any thread may call.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "vault/daemon/connection.h"
#include "vault/engine/engine.h"

namespace pxc::vault {

// Forks in a row with no exec between them.
constexpr size_t kMaxGenerations = 4096;
// Fewer than a user's connections, so that one is left with which to stop the daemon.
constexpr ptrdiff_t kMaxTenantsOfUser = 240;

class Tenancies {
 public:
  // While there are any, it holds the engine's watchdog, since their memory is lost with its key.
  explicit Tenancies(VaultEngine& engine) : engine_(engine) {}

  // Gives it an owner that nobody has had. A will adds what its maker had, and is spent.
  void enrol(Connection& connection, const std::optional<Will>& will);
  // Replaces the connection's earlier will, and lapses when that closes.
  Will bequeath(const Connection& connection);
  // After it has been marked as closed.
  void leave(const Connection& connection);

  uint32_t count() const;
  // True if there will be no more enrolments. Unless it is forced, that needs there to be no tenant.
  bool close(bool force);

 private:
  struct Bequest {
    Will will;
    std::vector<Estate> estates;
  };

  std::vector<Estate> spend(const Will& will);

  VaultEngine& engine_;
  mutable std::mutex mutex_;
  std::map<const Connection*, std::optional<Bequest>> tenants_;
  uint64_t lastOwner_ = 0;
  bool isClosed_ = false;
};

// Throws PXC_ERROR_STATE unless it is enrolled.
void requireTenant(const Connection& connection);

}  // namespace pxc::vault
