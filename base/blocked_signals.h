#pragma once

#include <csignal>

#include "base/owned.h"

namespace pxc {

// New threads inherit the signal mask. A fault must still reach the application's handler.
class BlockedSignals : public NonCopyable {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous_);
  }
  ~BlockedSignals() override { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

}  // namespace pxc
