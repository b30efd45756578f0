#include "apps/pixelcrypt/recording_stop.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <string_view>

namespace pxc::app {
namespace {

// Ctrl-C also signals a pipe's writer, which gets this long to send what it still holds.
constexpr unsigned kWriterSeconds = 2;
// timeout(1), for one, sends its signal twice: to the program and to its group.
constexpr std::chrono::milliseconds kRepeatedSignalWindow{250};
constexpr std::string_view kFinishingNotice =
    "\npixelcrypt: finishing the recording; a second Ctrl-C discards it\n";

std::array<struct sigaction, NSIG> earlierActions;
std::atomic<bool> stopIsRequested = false;
std::atomic<bool> stopIsDue = false;
std::atomic<std::chrono::steady_clock::time_point> stopRequestedAt;

// The handler is installed without SA_RESTART, so that the signal ends a blocked read.
void handle(int signal, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  sigfillset(&action.sa_mask);
  sigaction(signal, &action, nullptr);
}

// The alarm repeats, since a read may block just after its check of the flag.
extern "C" void endReading(int /*signal*/) {
  stopIsDue = true;
  alarm(1);
}

extern "C" void requestStop(int signal) {
  const int savedErrno = errno;
  const auto now = std::chrono::steady_clock::now();
  if (!stopIsRequested) {
    stopRequestedAt = now;
    stopIsRequested = true;
    // The signal may have ended the reader of standard error.
    handle(SIGPIPE, SIG_IGN);
    [[maybe_unused]] const ssize_t written =
        write(STDERR_FILENO, kFinishingNotice.data(), kFinishingNotice.size());
    alarm(kWriterSeconds);
  } else if (signal != SIGHUP && now - stopRequestedAt.load() > kRepeatedSignalWindow) {
    sigaction(signal, &earlierActions[signal], nullptr);
    kill(getpid(), signal);
  }
  errno = savedErrno;
}

}  // namespace

void stopRecordingOnSignal() {
  handle(SIGALRM, endReading);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    sigaction(signal, nullptr, &earlierActions.at(signal));
    if (earlierActions.at(signal).sa_handler != SIG_IGN) handle(signal, requestStop);
  }
}

bool isStopRequested() { return stopIsRequested; }

bool isStopDue() { return stopIsDue; }

}  // namespace pxc::app
