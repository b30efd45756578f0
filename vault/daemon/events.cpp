#include "vault/daemon/events.h"

#include <sys/eventfd.h>

namespace pxc::vault {

EventFd::EventFd() : file_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), "a flag") {
  if (file_.descriptor() < 0) failSystem("make", "an eventfd");
}

void EventFd::raise() const { eventfd_write(file_.descriptor(), 1); }

void EventFd::lower() const {
  eventfd_t count = 0;
  eventfd_read(file_.descriptor(), &count);
}

EventSet::EventSet() : file_(epoll_create1(EPOLL_CLOEXEC), "an epoll set") {
  if (file_.descriptor() < 0) failSystem("make", "an epoll set");
}

void EventSet::control(int action, const File& file, uint32_t events) const {
  epoll_event event{events, {.fd = file.descriptor()}};
  if (epoll_ctl(file_.descriptor(), action, file.descriptor(), &event) != 0) failSystem("watch", "a socket");
}

std::span<epoll_event> EventSet::wait(std::span<epoll_event> buffer, int milliseconds) const {
  const int count =
      epoll_wait(file_.descriptor(), buffer.data(), static_cast<int>(buffer.size()), milliseconds);
  return buffer.first(count > 0 ? count : 0);
}

}  // namespace pxc::vault
