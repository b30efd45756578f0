#include <sys/resource.h>
#include <sys/socket.h>

#include <csignal>
#include <filesystem>

#include "apps/common/secret_input.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt-vault/engines.h"
#include "apps/pixelcrypt-vault/hardening.h"
#include "vault/daemon/daemon.h"
#include "vault/daemon/listener.h"
#include "vault/daemon/log_writer.h"
#include "vault/daemon/self_test.h"

namespace pxc::vault {
namespace {

// Threads that start later inherit the mask.
sigset_t blockDaemonSignals() {
  std::signal(SIGPIPE, SIG_IGN);  // NOLINT(cert-err33-c): cannot fail for this signal
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

// The usual limit is below the daemon's own on connections.
void raiseDescriptorLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// sd_notify(3), without its library.
void tellServiceManager(std::string_view state) {
  const char* path = secure_getenv("NOTIFY_SOCKET");
  if (path == nullptr || *path == '\0') return;
  sockaddr_un address = socketAddress(path);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + std::string_view(path).size());
  if (*path == '@') address.sun_path[0] = '\0';
  const File sender(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), "a socket");
  if (sendto(sender.descriptor(), state.data(), state.size(), MSG_NOSIGNAL,
             reinterpret_cast<const sockaddr*>(&address), size) < 0)
    app::warn("cannot reach the service manager at NOTIFY_SOCKET");
}

// A full pipe at standard error must not keep the daemon from its signals, or from exiting.
void neverWaitLongForMessages() {
  app::sendMessagesTo([log = LogWriter::standardError()](std::string line) {
    log->post(std::move(line));
    log->drain();
  });
}

// What the main thread does while the others serve.
class Supervisor {
 public:
  Supervisor(Daemon& daemon, std::optional<uint32_t> stopTimeout)
      : daemon_(daemon), stopTimeout_(stopTimeout) {}

  void runUntilStopped(const sigset_t& signals) {
    constexpr timespec kTick{0, 100'000'000};
    for (int signal = 0; !daemon_.isAskedToStop(); signal = sigtimedwait(&signals, nullptr, &kTick)) {
      if ((signal == SIGINT || signal == SIGTERM) && stopsAtOnce(signal)) return;
      if (stopAt_ && daemon_.prepareToStop(Clock::now() >= *stopAt_)) return;
      checkServing();
      if (signal == SIGHUP) reopenAuditLog();
      watchAuditLog();
    }
  }

 private:
  bool stopsAtOnce(int signal) {
    if (stopWithGracePeriod([&] { return daemon_.prepareToStop(false); })) return true;
    const uint32_t shielded = daemon_.status().shielded;
    if (signal != SIGTERM || !stopTimeout_) {
      app::warn("not stopping: " + refusalToStop(shielded));
    } else if (!stopAt_) {
      stopAt_ = Clock::now() + std::chrono::seconds(*stopTimeout_);
      app::warn(fmt::format("stopping within {} seconds, which ends the shielded processes; there are {}",
                            *stopTimeout_, shielded));
    }
    return false;
  }

  void checkServing() const {
    try {
      daemon_.checkServing();
    } catch (const Error& error) {
      fail(error.status(), "stopped serving: {}. The store is intact; start the daemon again", error.what());
    }
  }

  void reopenAuditLog() {
    try {
      daemon_.reopenAuditLog();
    } catch (const Error& error) {
      app::warn(fmt::format("{}; still writing to the old file", error.what()));
    }
  }

  void watchAuditLog() {
    const std::optional<std::string> failure = daemon_.auditFailure();
    if (failure && !isLogFailing_)
      app::warn(fmt::format(
          "cannot write the audit log: {}; changes are refused, and other lines may be lost", *failure));
    isLogFailing_ = failure.has_value();
  }

  Daemon& daemon_;
  std::optional<uint32_t> stopTimeout_;
  std::optional<Clock::time_point> stopAt_;
  bool isLogFailing_ = false;
};

// Lines that were appended to any of these would make the store unusable.
void checkAuditLogIsNoInput(const CommandOptions& options) {
  if (options.auditLog.empty()) return;
  for (const std::string& input : {options.store, options.passphraseFile.value_or("")}) {
    std::error_code error;
    if (std::filesystem::is_regular_file(input, error) &&
        std::filesystem::equivalent(options.auditLog, input, error))
      fail(PXC_ERROR_ARGUMENT, "{} is also an input; choose another audit log", options.auditLog);
  }
  if (isSideFileOf(options.store, options.auditLog))
    fail(PXC_ERROR_ARGUMENT, "{} is one of the store's own files; choose another audit log",
         options.auditLog);
}

}  // namespace

void serveCommand(const CommandOptions& options) {
  if (options.watchdog && options.gpu == "shared")
    fail(PXC_ERROR_ARGUMENT, "--watchdog needs a resident kernel, which '--gpu shared' does not have");
  checkAuditLogIsNoInput(options);
  refuseCudaTools();
  raiseDescriptorLimit();
  const std::string socket = socketPathOf(options.client().socket);
  Store store(options.store);
  checkSocketIsFree(socket);

  const sigset_t signals = blockDaemonSignals();
  neverWaitLongForMessages();
  // Ctrl-C must still end the passphrase prompt.
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::optional<Secret> masterKey =
      store.unlock(app::passphraseFrom(options.passphraseFile, {"The passphrase of " + options.store}));
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const std::unique_ptr<VaultEngine> engine = startEngine(options, {masterKey->view()});
  masterKey.reset();
  selfTest(*engine);

  Daemon daemon(*engine, store, {socket, options.auditLog, options.readOnly});
  const size_t keys = daemon.status().keys;
  app::say(fmt::format("ready at {}, with {} key{} in the {} engine ({})", socket, keys, keys == 1 ? "" : "s",
                       engine->name(), engine->device()));
  tellServiceManager("READY=1");
  Supervisor(daemon, options.stopTimeout).runUntilStopped(signals);
  tellServiceManager("STOPPING=1");
}

}  // namespace pxc::vault
