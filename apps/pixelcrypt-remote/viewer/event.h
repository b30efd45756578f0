// Lets one thread wake another that polls.
#pragma once

#include <poll.h>
#include <sys/eventfd.h>

#include "base/file.h"

namespace pxc::remote {

class Event {
 public:
  Event() {
    if (file_.descriptor() < 0) failSystem("make", "an event");
  }

  pollfd awaited() const { return {file_.descriptor(), POLLIN}; }
  void signal() const { eventfd_write(file_.descriptor(), 1); }
  // Returns whether it has been signalled since the last call.
  bool take() const {
    eventfd_t count = 0;
    return eventfd_read(file_.descriptor(), &count) == 0;
  }

 private:
  File file_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "an event"};
};

}  // namespace pxc::remote
