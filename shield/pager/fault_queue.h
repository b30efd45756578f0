// The faults that wait, and whose turn it is.
//
// Threads share the window, and an instruction can need four pages at once. So many threads could push out
// each other's pages for ever. One that keeps asking for the same few is therefore served alone for a while.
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
  // None, too, while those that wait must leave the window to another thread.
  std::optional<Fault> take(Time time);

 private:
  struct History {
    uint32_t thread;
    uint32_t repeats;
    std::array<uintptr_t, kMinWindow> pages;  // the latest first
  };

  uint32_t repeatsWith(const Fault& fault);

  Array<Fault, District::Faults> waiting_;
  std::array<History, 509> histories_{};
  uint32_t favoured_ = 0;
  Time favouredUntil_{};
};

}  // namespace pxc::shield
