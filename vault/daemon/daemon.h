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
};

class Daemon : public NonCopyable {
 public:
  // Returns once it serves. The engine has the store's master key, and both are the daemon's alone while it
  // lasts.
  Daemon(VaultEngine& engine, Store& store, const DaemonOptions& options);
  // Finishes the jobs that the engine has. Clients send their other requests to the next daemon.
  ~Daemon() override;

  // Throws why it has stopped serving, if it has.
  void checkServing() const;
  // Whether a client has stopped it. It then serves until it is destroyed, but takes no shielded process.
  bool isAskedToStop() const;
  // Takes no more shielded processes. Unless it is forced, it is false and changes nothing if there are some.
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
