// Keeps a link to the daemon through restarts and forks. Any thread may call.
#pragma once

#include "base/parallel.h"
#include "vault/client/dial.h"

namespace pxc::vault {

class Client : public NonCopyable {
 public:
  // Does not connect.
  explicit Client(const pxc_vault_options& options);
  ~Client() override;

  // Before its first use. Whenever it connects as root, it then also opens a Connector, which lets a child
  // that has entered a chroot connect.
  void keepConnector() { keepsConnector_ = true; }

  // For a wait that starts now.
  Clock::time_point deadline() const { return Clock::now() + patience_; }
  [[noreturn]] void failLate() const;
  // One that is not retired.
  std::shared_ptr<Link> link(Clock::time_point deadline);
  // Runs the job on up to `threads` threads at once, of which this is one.
  void share(size_t threads, const std::function<void()>& job);

  // A question or a change. The secret goes in the slot's data, and is wiped from there.
  Bytes ask(Operation operation, ByteView parameters, ByteView secret = {});

 private:
  struct PerProcess;
  PerProcess& perProcess();

  Address address_;
  std::chrono::milliseconds patience_;
  bool keepsConnector_ = false;
  std::atomic<bool> hasConnected_ = false;
  std::atomic<PerProcess*> perProcess_;
};

}  // namespace pxc::vault

struct pxc_vault : pxc::vault::Client {
  using Client::Client;
};
