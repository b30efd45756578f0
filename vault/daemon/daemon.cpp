#include "vault/daemon/daemon.h"

#include <unistd.h>

#include <thread>

#include "vault/daemon/acceptor.h"
#include "vault/daemon/worker.h"

namespace pxc::vault {
namespace {

constexpr uint32_t kKeyManagerSlot = 0;
constexpr std::chrono::milliseconds kAcceptorTick{100};
constexpr std::chrono::seconds kAuditInterval{1};

// Clients need the other half of the cores to fill their rings.
size_t workersFor(const VaultEngine& engine) {
  if (engine.slotCount() < 2) fail(PXC_ERROR_INTERNAL, "the vault needs an engine with two slots or more");
  return std::min<size_t>(std::clamp<size_t>(usableCores() / 2, 2, 16), engine.slotCount() - 1);
}

}  // namespace

class Daemon::Threads : public NonCopyable {
 public:
  Threads(VaultEngine& engine, Store& store, const DaemonOptions& options)
      : service(engine, workersFor(engine), options.auditLog),
        keyManager_(service, store, kKeyManagerSlot, options.isReadOnly) {
    std::vector<std::vector<uint32_t>> slots(workersFor(engine));
    for (uint32_t slot = kKeyManagerSlot + 1; slot < engine.slotCount(); ++slot)
      slots[slot % slots.size()].push_back(slot);
    for (const std::vector<uint32_t>& own : slots) workers_.emplace_back(service, keyManager_, own);
    acceptor_ = std::make_unique<Acceptor>(service, options.socket);
    service.audit.record("start", fmt::format(R"(,"uid":{},"pid":{},"engine":"{}","keys":{})", geteuid(),
                                              getpid(), engine.name(), service.status().keys));
    acceptorThread_ = std::jthread([this] { run(); });
  }

  ~Threads() override { service.scheduler.stop(); }

  Service service;

 private:
  template <typename Action>
  void failServiceOnError(Action&& action) {
    try {
      action();
    } catch (const std::exception& error) {
      service.failWith(error);
    }
  }

  void runAcceptor() {
    for (Clock::time_point nextFlush = Clock::now() + kAuditInterval; !service.scheduler.isStopping();) {
      acceptor_->handleEvent(kAcceptorTick);
      service.engine.checkAlive();
      if (Clock::now() < nextFlush) continue;
      nextFlush = Clock::now() + kAuditInterval;
      service.audit.flushTallies();
    }
  }

  void run() {
    std::jthread keyManagerThread;
    std::vector<std::jthread> workerThreads;
    failServiceOnError([&] {
      keyManagerThread = std::jthread([this] { failServiceOnError([&] { keyManager_.run(); }); });
      for (RingWorker& worker : workers_) workerThreads.emplace_back([&worker] { worker.run(); });
      runAcceptor();
    });
    workerThreads.clear();
    keyManager_.stop();
    keyManagerThread = {};

    failServiceOnError([&] {
      const std::optional<Error> failure = service.failure();
      if (failure) service.scheduler.refuseAllWaiting(*failure);
      acceptor_.reset();
      service.audit.flushTallies();
      service.audit.record(
          "stop", fmt::format(R"(,"status":{})", static_cast<int>(failure ? failure->status() : PXC_OK)));
    });
  }

  KeyManager keyManager_;
  std::deque<RingWorker> workers_;
  std::unique_ptr<Acceptor> acceptor_;
  std::jthread acceptorThread_;
};

Daemon::Daemon(VaultEngine& engine, Store& store, const DaemonOptions& options)
    : threads_(std::make_unique<Threads>(engine, store, options)) {}

Daemon::~Daemon() = default;

void Daemon::checkServing() const {
  if (const std::optional<Error> failure = threads_->service.failure()) throw Error(*failure);
}

bool Daemon::isAskedToStop() const { return threads_->service.isAskedToStop; }

bool Daemon::prepareToStop(bool force) { return threads_->service.sessions.close(force); }

void Daemon::reopenAuditLog() { threads_->service.audit.reopen(); }

std::optional<std::string> Daemon::auditFailure() const { return threads_->service.audit.failure(); }

DaemonStatus Daemon::status() const { return threads_->service.status(); }

}  // namespace pxc::vault
