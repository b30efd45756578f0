// The vault's service, on threads of its own.
#pragma once

#include <memory>
#include <string>

#include "vault/engine/engine.h"
#include "vault/protocol/descriptions.h"
#include "vault/store/store.h"

namespace pxc::vault {

struct DaemonOptions {
  std::string socket;
  std::string auditLog;  // empty for standard error
  bool isReadOnly = false;
};

class Daemon : public NonCopyable {
 public:
  // Returns once the daemon is serving. The engine must hold the store's master key, and the daemon has
  // exclusive use of both for its lifetime.
  Daemon(VaultEngine& engine, Store& store, const DaemonOptions& options);
  // Finishes the jobs that the engine has. Clients send their other requests to the next daemon.
  ~Daemon() override;

  // If the daemon has stopped serving, this throws the cause.
  void checkServing() const;
  // Whether a client has asked the daemon to stop. It then serves until it is destroyed, but accepts no new
  // shielded process.
  bool isAskedToStop() const;
  // Stops accepting shielded processes. If there are some and `force` is not set, it returns false and
  // changes nothing.
  bool prepareToStop(bool force);
  void reopenAuditLog();
  // Why the audit log is losing lines, if it is.
  std::optional<std::string> auditFailure() const;
  DaemonStatus status() const;

 private:
  class Threads;
  std::unique_ptr<Threads> threads_;
};

}  // namespace pxc::vault
