// Delivers signals through a signalfd, so that they can be polled.
#pragma once

#include <poll.h>

#include <csignal>

#include "base/file.h"

namespace pxc::remote {

class Signals {
 public:
  // Takes over SIGINT, SIGTERM and SIGUSR1, and ignores SIGPIPE. Construct it before any thread starts.
  Signals();

  pollfd awaited() const { return {file_.descriptor(), POLLIN}; }
  // Returns the next signal, or 0 if none is pending.
  int take();
  static bool meansStop(int signal) { return signal == SIGINT || signal == SIGTERM; }

 private:
  File file_;
};

}  // namespace pxc::remote
