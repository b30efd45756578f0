#include <sys/resource.h>
#include <sys/socket.h>

#include <csignal>
#include <filesystem>

#include "apps/common/terminal.h"
#include "apps/pixelcrypt-vault/commands.h"
#include "apps/pixelcrypt-vault/hardening.h"
#include "apps/pixelcrypt-vault/secret_input.h"
#include "cuda/vault_engine.h"
#include "vault/daemon/daemon.h"
#include "vault/daemon/listener.h"
#include "vault/software/engine.h"

namespace pxc::vault {
namespace {

std::unique_ptr<VaultEngine> startEngine(const CommandOptions& options, ByteView masterKey) {
  if (options.engine == "software") {
    app::warn("the software engine keeps keys in host memory, and so protects nothing");
    return startSoftwareEngine(masterKey);
  }
  try {
    return cuda::startVault(masterKey, std::chrono::seconds(options.watchdog));
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_UNAVAILABLE) throw;
    fail(error.status(), "{}; for development, '--engine software' runs with no GPU and no protection",
         error.what());
  }
}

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

void serveUntilStopped(Daemon& daemon, const sigset_t& signals) {
  constexpr timespec kTick{0, 100'000'000};
  for (int signal = 0; !daemon.isAskedToStop(); signal = sigtimedwait(&signals, nullptr, &kTick)) {
    if (signal == SIGINT || signal == SIGTERM) {
      if (withGraceForTenants([&] { return daemon.prepareToStop(); })) return;
      app::warn("not stopping: " + refusalToStop(daemon.status().shielded));
    }
    try {
      daemon.checkServing();
    } catch (const Error& error) {
      fail(error.status(), "stopped serving: {}. The store is intact; start the daemon again", error.what());
    }
    try {
      if (signal == SIGHUP) daemon.reopenAuditLog();
    } catch (const Error& error) {
      app::warn(fmt::format("{}; still writing to the old file", error.what()));
    }
  }
}

// Lines that were appended to either file would make the store unusable.
void checkAuditLogIsNoInput(const CommandOptions& options) {
  for (const std::string& input : {options.store, options.passphraseFile.value_or("")}) {
    std::error_code error;
    if (std::filesystem::is_regular_file(input, error) &&
        std::filesystem::equivalent(options.auditLog, input, error))
      fail(PXC_ERROR_ARGUMENT, "{} is also an input; choose another audit log", options.auditLog);
  }
}

}  // namespace

void serveCommand(const CommandOptions& options) {
  checkAuditLogIsNoInput(options);
  refuseCudaTools();
  raiseDescriptorLimit();
  const std::string socket = socketPathOf(options.client().socket);
  Store store(options.store);
  checkSocketIsFree(socket);

  std::optional<Secret> masterKey =
      store.unlock(passphraseFrom(options.passphraseFile, {"The passphrase of " + options.store}));
  const sigset_t signals = blockDaemonSignals();
  const std::unique_ptr<VaultEngine> engine = startEngine(options, masterKey->view());
  masterKey.reset();

  Daemon daemon(*engine, store, {socket, options.auditLog});
  const size_t keys = daemon.status().keys;
  app::say(fmt::format("ready at {}, with {} key{} in the {} engine ({})", socket, keys, keys == 1 ? "" : "s",
                       engine->name(), engine->device()));
  tellServiceManager("READY=1");
  serveUntilStopped(daemon, signals);
  tellServiceManager("STOPPING=1");
}

}  // namespace pxc::vault
