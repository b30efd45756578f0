// Keeps a link to the daemon through restarts and forks. It is thread-safe.
#pragma once

#include "base/parallel.h"
#include "vault/client/dial.h"

namespace pxc::vault {

class Client : public NonCopyable {
 public:
  // Does not connect.
  explicit Client(const pxc_vault_options& options);
  ~Client() override;

  // Call this before the first request. Whenever the client connects as root, it then also opens a Connector,
  // which lets a child that has entered a chroot connect.
  void keepConnector() { keepsConnector_ = true; }

  // Returns the deadline for a wait that starts now.
  Clock::time_point deadline() const { return Clock::now() + timeout_; }
  [[noreturn]] void failTimeout() const;
  // Returns a link that is not retired, and reconnects if necessary.
  std::shared_ptr<Link> link(Clock::time_point deadline);
  // Runs the job on up to `threads` threads at once, of which this is one.
  void runOnThreads(size_t threads, const std::function<void()>& job);

  // Sends a query or a change, and returns the answer. The data is wiped from the slot, since an import's
  // is secret.
  Bytes ask(Operation operation, ByteView parameters, ByteView data = {});

 private:
  struct PerProcess;
  PerProcess& perProcess();

  Address address_;
  std::chrono::milliseconds timeout_;
  bool keepsConnector_ = false;
  std::atomic<bool> hasConnected_ = false;
  std::atomic<PerProcess*> perProcess_;
};

}  // namespace pxc::vault

struct pxc_vault : pxc::vault::Client {
  using Client::Client;
};
