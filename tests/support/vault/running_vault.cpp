#include "tests/support/vault/running_vault.h"

#include <sys/wait.h>

#include "vault/store/store.h"

namespace pxc::test {
namespace {

// The usual cost would add half a second to each start.
constexpr vault::ScryptCost kCheapCost{.logN = 10};

bool hasExited(const Process& process) {
  siginfo_t info{};
  return waitid(P_PID, process.id(), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

}  // namespace

const char* RunningVault::engineName() {
  return std::string_view(backendName()) == "cuda" ? "cuda" : "software";
}

bool RunningVault::sharesGpu() {
  const char* mode = secure_getenv("PIXELCRYPT_TEST_GPU");
  return mode != nullptr && std::string_view(mode) == "shared";
}

RunningVault::RunningVault(Start when) {
  using std::filesystem::perms;
  for (const char* folder : {".", ".."})
    permissions(path(folder), perms::owner_all | perms::group_read | perms::group_exec | perms::others_read |
                                  perms::others_exec);
  // NOLINTBEGIN(concurrency-mt-unsafe): before the test's threads
  setenv("PIXELCRYPT_VAULT_SOCKET", socket().c_str(), 1);
  unsetenv("PIXELCRYPT_VAULT_USER");
  // NOLINTEND(concurrency-mt-unsafe)
  vault::createStore(
      path("store"), [] { return Secret::copyOf(viewOf(kPassphrase)); }, kCheapCost);
  if (when == Start::Now) startDaemon();
}

RunningVault::~RunningVault() {
  // A test may have failed while it was stopped.
  if (daemon_ && daemon_->id() != 0) kill(daemon_->id(), SIGCONT);
}

void RunningVault::startDaemon(std::string_view options) {
  daemon_ =
      start(fmt::format("exec env -u NOTIFY_SOCKET pixelcrypt-vault serve --store store --socket '{}' "
                        "--engine {} --gpu {} --audit-log audit.log "
                        "{} --passphrase-file - < <(echo '{}')",
                        socket(), engineName(), sharesGpu() ? "shared" : "exclusive", options, kPassphrase));
  const auto isReady = [&] { return daemon_->output().find("ready at") != std::string::npos; };
  eventually([&] { return isReady() || hasExited(*daemon_); });
  const std::string said = daemon_->output();
  if (!isReady()) skipIfWithoutDevice(said);
  REQUIRE_MESSAGE(isReady(), said);
}

void RunningVault::skipIfWithoutDevice(const std::string& said) const {
  if (said.find("'--engine software'") == std::string::npos) return;
  remove_all(path("store").parent_path().parent_path());
  skipSuite(said);
}

Outcome RunningVault::mustRunEngine(const std::string& command) const {
  Outcome outcome = run(command);
  skipIfWithoutDevice(outcome.output);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
  return outcome;
}

Outcome RunningVault::stopDaemon(int signal) {
  REQUIRE(kill(daemon_->id(), signal) == 0);
  Outcome outcome = daemon_->wait();
  daemon_.reset();
  REQUIRE_MESSAGE((signal != SIGTERM || outcome.status == 0), outcome.output);
  return outcome;
}

void RunningVault::restartDaemon() {
  stopDaemon();
  startDaemon();
}

VaultHandle RunningVault::connect(uint64_t deadlineMs) const {
  const std::string address = socket();
  const pxc_vault_options options{sizeof options, address.c_str(), nullptr, deadlineMs};
  pxc_vault* client = nullptr;
  REQUIRE(pxc_vault_create(&options, &client) == PXC_OK);
  return VaultHandle(client);
}

pxc_vault_key RunningVault::generate(const std::string& type, const std::string& name) const {
  must(fmt::format("pixelcrypt-vault generate {} --name {} --socket '{}'", type, name, socket()));
  return find(name).key;
}

pxc_vault_key RunningVault::import(const std::string& file, const std::string& name) const {
  must(fmt::format("pixelcrypt-vault import {} --name {} --socket '{}'", file, name, socket()));
  return find(name).key;
}

pxc_vault_key_info RunningVault::find(const std::string& name) const {
  pxc_vault_key_info info{sizeof info};
  const pxc_status status = pxc_vault_find(connect().get(), name.c_str(), &info);
  REQUIRE_MESSAGE(status == PXC_OK, std::string(pxc_vault_error_message()));
  return info;
}

}  // namespace pxc::test
