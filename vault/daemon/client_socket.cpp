#include "vault/daemon/client_socket.h"

#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <thread>

namespace pxc::vault {
namespace {

// This signal is ignored by default, and the daemon has no other use for it.
constexpr int kInterruption = SIGURG;
constexpr timespec kMaxLinger{0, 1'000'000};

// A signal ends a lingering close. Without one, refused connections, which no limit counts, could each keep a
// thread.
void closeWithoutLingering(std::unique_ptr<File> socket) {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) {};
  action.sa_flags = SA_RESTART;
  sigaction(kInterruption, &action, nullptr);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, kInterruption);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);

  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kInterruption;
  event._sigev_un._tid = gettid();
  timer_t timer{};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) return;
  const itimerspec period{kMaxLinger, kMaxLinger};
  timer_settime(timer, 0, &period, nullptr);
  socket.reset();
  timer_delete(timer);
}

}  // namespace

ClientSocket::~ClientSocket() {
  if (!file_) return;
  shutdown(file_->descriptor(), SHUT_RDWR);
  // A plain pointer, so that a thread that cannot start does not close it.
  const auto closing = [file = file_.release(), quota = std::move(quota_)] {
    closeWithoutLingering(std::unique_ptr<File>(file));
  };
  try {
    std::thread(closing).detach();
  } catch (const std::exception&) {
    closing();
  }
}

}  // namespace pxc::vault
