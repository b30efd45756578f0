#include "apps/common/program.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "apps/common/manual/completions.h"
#include "apps/common/manual/man_page.h"
#include "apps/common/terminal.h"
#include "base/file.h"

namespace pxc::app {
namespace {

int exitStatusFor(pxc_status status) {
  switch (status) {
    case PXC_ERROR_ARGUMENT:
    case PXC_ERROR_IV_SIZE:
      return 2;
    case PXC_ERROR_KEY_SIZE:
    case PXC_ERROR_WEAK_KEY:
    case PXC_ERROR_AUTHENTICATION:
    case PXC_ERROR_WRONG_KEY:
    case PXC_ERROR_MISSING:
    case PXC_ERROR_REPEATED:
    case PXC_ERROR_TRUNCATED:
    case PXC_ERROR_PADDING:
      return 3;
    default:
      return 1;
  }
}

// Unlike RLIMIT_CORE, this also holds when core_pattern is a pipe. It lasts through fork, but not exec.
void forbidCoreDumps() {
  if (prctl(PR_SET_DUMPABLE, 0) != 0) failSystem("forbid", "core dumps");
}

// Without this, the next file to be opened would take a closed standard descriptor's number, and receive its
// messages. I/O on the placeholder fails as on a closed descriptor, and a child program finds it closed.
void reserveStandardDescriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0 && open("/", O_PATH | O_CLOEXEC) != descriptor)
      failSystem("reserve", "a closed standard descriptor");
  }
}

std::string commandsOf(const CLI::App& arguments) {
  return CLI::detail::join(
      arguments.get_subcommands({}), [](const CLI::App* command) { return command->get_name(); }, ", ");
}

void addGenerate(CLI::App& arguments) {
  static const std::map<std::string, std::string (*)(const manual::Command&)> writers = {
      {"man", manual::manPage},
      {"bash", manual::bashCompletion},
      {"zsh", manual::zshCompletion},
      {"fish", manual::fishCompletion}};
  const auto print = [&arguments](const std::string& kind) {
    fmt::print("{}", writers.at(kind)(manual::outlineOf(arguments)));
    throw CLI::Success();
  };
  arguments
      .add_option_function<std::string>("--generate", print, "Print the man page or a shell's completions")
      ->check(CLI::IsMember(writers));
}

}  // namespace

int runProgram(const char* name, const std::function<void()>& body) noexcept {
  setProgramName(name);
  // A file-size limit is then an ordinary write error.
  std::signal(SIGXFSZ, SIG_IGN);  // NOLINT(cert-err33-c): cannot fail for this signal
  int status = 1;
  try {
    reserveStandardDescriptors();
    forbidCoreDumps();
    body();
    if (std::fflush(stdout) != 0) failSystem("write", "standard output");
    return 0;
  } catch (const std::exception& error) {
    if (const auto* ours = dynamic_cast<const Error*>(&error)) status = exitStatusFor(ours->status());
    bestEffort([&] {
      say(dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what());
    });
  }
  return status;
}

bool parseArguments(CLI::App& arguments, int argc, char** argv) {
  arguments.set_version_flag("--version", PIXELCRYPT_VERSION);
  addGenerate(arguments);
  try {
    arguments.parse(argc, argv);
    return true;
  } catch (const CLI::ExtrasError&) {
    // CLI11's message would echo the extra arguments, and one may be a key.
    fail(PXC_ERROR_ARGUMENT, "there is an unknown option, or an argument too many; see --help");
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0 &&
        arguments.get_require_subcommand_min() > arguments.get_subcommands().size())
      fail(PXC_ERROR_ARGUMENT, "start with a subcommand: {}; each takes --help", commandsOf(arguments));
    if (error.get_exit_code() != 0) fail(PXC_ERROR_ARGUMENT, "{}; see --help", error.what());
    arguments.exit(error);
    return false;
  }
}

}  // namespace pxc::app
