// Owning types for eventfd and epoll.
#pragma once

#include <sys/epoll.h>

#include "base/file.h"

namespace pxc::vault {

// The descriptor is readable from raise() until lower().
class EventFd {
 public:
  EventFd();
  const File& file() const { return file_; }
  void raise() const;
  void lower() const;

 private:
  File file_;
};

// An epoll set, whose events carry their descriptor. It is thread-safe.
class EventSet {
 public:
  EventSet();
  void add(const File& file, uint32_t events) const { control(EPOLL_CTL_ADD, file, events); }
  void change(const File& file, uint32_t events) const { control(EPOLL_CTL_MOD, file, events); }
  void remove(const File& file) const { control(EPOLL_CTL_DEL, file, 0); }
  // A timeout of -1 waits for ever.
  std::span<epoll_event> wait(std::span<epoll_event> buffer, int milliseconds) const;

 private:
  void control(int action, const File& file, uint32_t events) const;

  File file_;
};

}  // namespace pxc::vault
