#include "apps/pixelcrypt-remote/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

namespace pxc::remote {
namespace {

int openSignals() {
  std::signal(SIGPIPE, SIG_IGN);  // NOLINT(cert-err33-c): cannot fail for this signal
  sigset_t taken;
  sigemptyset(&taken);
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) sigaddset(&taken, signal);
  const int descriptor = signalfd(-1, &taken, SFD_NONBLOCK | SFD_CLOEXEC);
  if (descriptor < 0) failSystem("wait for", "signals");
  pthread_sigmask(SIG_BLOCK, &taken, nullptr);
  return descriptor;
}

}  // namespace

Signals::Signals() : file_(openSignals(), "signals") {}

int Signals::take() {
  signalfd_siginfo signal{};
  return read(file_.descriptor(), &signal, sizeof signal) > 0 ? static_cast<int>(signal.ssi_signo) : 0;
}

}  // namespace pxc::remote
