// What the daemon's threads share.
#pragma once

#include "vault/daemon/audit.h"
#include "vault/daemon/scheduler.h"
#include "vault/daemon/sessions.h"
#include "vault/engine/engine.h"

namespace pxc::vault {

class Service : public NonCopyable {
 public:
  Service(VaultEngine& vaultEngine, size_t workers, const std::string& auditLog);

  DaemonStatus status() const;
  // Stops the daemon. Only the first failure is kept.
  void failWith(const std::exception& error);
  std::optional<Error> failure() const;
  // Refuses and counts a whole request. The key is null if there is none.
  void refuse(Ticket& ticket, const Error& error, Tally& tally, Operation operation, const KeyEntry* key);

  VaultEngine& engine;
  const Welcome welcome;
  Metrics metrics;
  AuditLog audit;
  CurrentKeys keys;
  ShieldSessions sessions;
  Scheduler scheduler;
  std::atomic<bool> isAskedToStop = false;

 private:
  const std::string device_;
  const uint64_t started_;
  mutable std::mutex mutex_;
  std::optional<Error> failure_;
};

}  // namespace pxc::vault
