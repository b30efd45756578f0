// Queues page faults, and schedules which is served next.
//
// Threads share the window, and one instruction can need four pages at once, so many threads could evict each
// other's pages for ever. A thread that keeps faulting on the same few pages is therefore served exclusively
// for a time slice.
#pragma once

#include <optional>

#include "shield/common/settings.h"
#include "shield/pager/array.h"

namespace pxc::shield {

struct Fault {
  uintptr_t page;
  uint32_t thread;
};

class FaultQueue {
 public:
  void add(const Fault& fault) { waiting_.grow() = fault; }
  void clear() { waiting_.clear(); }
  bool empty() const { return waiting_.empty(); }
  // Returns nothing if the queue is empty, or if another thread's time slice holds back all the waiting
  // faults.
  std::optional<Fault> take(Time time);

 private:
  struct History {
    uint32_t thread;
    uint32_t repeats;
    std::array<uintptr_t, kMinWindow> pages;  // most recent first
  };

  uint32_t repeatsWith(const Fault& fault);

  Array<Fault, Arena::Faults> waiting_;
  std::array<History, 509> histories_{};
  uint32_t favoured_ = 0;
  Time favouredUntil_{};
};

}  // namespace pxc::shield
