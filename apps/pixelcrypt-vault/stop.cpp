#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

#include "apps/pixelcrypt-vault/commands.h"

namespace pxc::vault {
namespace {

constexpr std::chrono::seconds kGrace{1};
constexpr int kMaxExitMilliseconds = 60'000;

std::shared_ptr<Link> linkToStop(Control& vault, const CommandOptions& options) {
  try {
    return vault.link();
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_UNAVAILABLE) throw;
    fail(error.status(),
         "no vault is listening at {}, so none was stopped; if one runs elsewhere, give its --socket",
         socketPathOf(options.client().socket));
  }
}

}  // namespace

bool stopWithGracePeriod(const std::function<bool()>& stop) {
  for (const Clock::time_point end = Clock::now() + kGrace; !stop();) {
    if (Clock::now() > end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

std::string refusalToStop(uint32_t shielded) {
  return fmt::format(
      "{} shielded {} on this vault, and would end with it; wait, or use 'pixelcrypt-vault stop --force'",
      shielded, shielded == 1 ? "process depends" : "processes depend");
}

void stopCommand(Control& vault, const CommandOptions& options) {
  const std::shared_ptr<Link> link = linkToStop(vault, options);
  const File process(static_cast<int>(syscall(SYS_pidfd_open, daemonOf(link->socket()).pid, 0)),
                     "the daemon");
  if (!stopWithGracePeriod([&] { return vault.stop(options.force); }))
    throw Error(PXC_ERROR_STATE, refusalToStop(vault.status().shielded));

  // Only its exit frees the store. From another PID namespace, only its socket can be seen.
  pollfd ended =
      process.descriptor() >= 0 ? pollfd{process.descriptor(), POLLIN} : pollfd{link->socket(), POLLRDHUP};
  if (poll(&ended, 1, kMaxExitMilliseconds) <= 0)
    fail(PXC_ERROR_TIMEOUT, "the daemon has agreed to stop, but is still running after a minute");
}

}  // namespace pxc::vault
