// Signals as something to wait for.
#pragma once

#include <poll.h>

#include <csignal>

#include "base/file.h"

namespace pxc::remote {

class Signals {
 public:
  // Takes SIGINT, SIGTERM and SIGUSR1, and ignores SIGPIPE. Make it before any thread.
  Signals();

  pollfd awaited() const { return {file_.descriptor(), POLLIN}; }
  // 0 if none has come.
  int take();
  static bool meansStop(int signal) { return signal == SIGINT || signal == SIGTERM; }

 private:
  File file_;
};

}  // namespace pxc::remote
