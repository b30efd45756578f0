#include <CLI/CLI.hpp>
#include <cmath>
#include <csignal>

#include "apps/common/program.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt-shield/launch.h"
#include "vault/client/control.h"

namespace pxc::shield {
namespace {

struct Options {
  int64_t window = 256;
  double idleSeconds = 1;
  bool leavesStacks = false;
  bool printsStatistics = false;
  std::string eviction = "auto";
  std::optional<std::string> socket;
  std::vector<std::string> command;
};

void addOptions(CLI::App& program, Options& options) {
  program
      .add_option("--window", options.window, "The most pages of each process that are in the clear at once")
      ->type_name("PAGES")
      ->capture_default_str();
  program
      .add_option("--idle", options.idleSeconds,
                  "The longest that a page stays in the clear; one in use comes back at once")
      ->type_name("SECONDS")
      ->capture_default_str();
  program.add_flag("--no-stack", options.leavesStacks, "Leave the threads' stacks in the clear");
  program.add_flag(
      "--stats", options.printsStatistics,
      "As each process ends, print its faults, their cost and the window that would have fitted");
  program
      .add_option("--eviction", options.eviction,
                  "write-protect does without UFFDIO_MOVE, as before Linux 6.8")
      ->check(CLI::IsMember({"auto", "write-protect"}))
      ->capture_default_str();
  program
      .add_option("--socket", options.socket,
                  fmt::format("The vault's socket; by default, $PIXELCRYPT_VAULT_SOCKET or {}",
                              vault::kDefaultSocket))
      ->type_name("PATH");
  program.add_option("COMMAND", options.command, "A dynamically linked program, and its arguments")
      ->type_name("")
      ->required();
  program.positionals_at_end();
}

Settings settingsFor(const Options& options) {
  if (options.window < kMinWindow) {
    fail(PXC_ERROR_ARGUMENT,
         "a window of {0} is too small to make progress, as one instruction can need {1} pages; use --window "
         "{1} or more",
         options.window, kMinWindow);
  }
  if (options.window > kMaxWindow) fail(PXC_ERROR_ARGUMENT, "--window is at most {} pages", kMaxWindow);
  if (!(options.idleSeconds >= 0.01 && options.idleSeconds <= 86400))
    fail(PXC_ERROR_ARGUMENT, "--idle is from 0.01 to 86400 seconds");
  return {static_cast<uint32_t>(options.window),
          static_cast<uint32_t>(std::lround(options.idleSeconds * 1000)), !options.leavesStacks,
          options.eviction == "auto", options.printsStatistics};
}

// The library will trust only the daemon's user that the client has verified here.
void findVault(const Options& options, Settings& settings) {
  const char* socket = options.socket ? options.socket->c_str() : nullptr;
  const std::string path = vault::addressOf(socket, nullptr).socket;
  if (!path.starts_with('/') || app::printable(path) != path)
    fail(PXC_ERROR_ARGUMENT,
         "the whole path of the vault's socket is too long, or is not plain text; move it");
  std::ranges::copy(path, settings.socket.begin());

  vault::Client client({sizeof(pxc_vault_options), socket});
  vault::Control vault(client);
  settings.daemonUser = vault::daemonOf(vault.link()->socket()).uid;
}

}  // namespace
}  // namespace pxc::shield

int main(int argc, char** argv) {
  struct sigaction inherited {};
  sigaction(SIGXFSZ, nullptr, &inherited);
  return pxc::app::runProgram("pixelcrypt-shield", [&] {
    CLI::App program(
        "Runs a program with its heap and stacks encrypted in RAM, under a key in the vault's GPU.",
        "pixelcrypt-shield");
    pxc::shield::Options options;
    addOptions(program, options);
    if (!pxc::app::parseArguments(program, argc, argv)) return;
    pxc::shield::Settings settings = settingsFor(options);
    findVault(options, settings);
    // runProgram ignores SIGXFSZ, and the command would inherit that.
    sigaction(SIGXFSZ, &inherited, nullptr);
    launch(settings, options.command);
  });
}
