// The pages that are in the clear, in the order in which they will leave.
#pragma once

#include <span>
#include <utility>

#include "shield/pager/array.h"

namespace pxc::shield {

struct Pane {
  uintptr_t page;
  Time since;
  uint32_t chances;  // how many more times it goes round
};

class Window {
 public:
  size_t size() const { return panes_.size() - gone_; }
  std::span<Pane> panes() const { return {panes_.begin() + gone_, size()}; }
  void add(const Pane& pane) { panes_.grow() = pane; }

  Pane takeFirst() {
    const Pane first = panes_[gone_++];
    if (gone_ > size()) panes_.erase(panes_.begin(), panes_.begin() + std::exchange(gone_, 0));
    return first;
  }

  // The first that has no chance left. Each before it uses one up, and goes to the end.
  Pane takeVictim() {
    Pane pane = takeFirst();
    for (; pane.chances != 0; pane = takeFirst()) add({pane.page, pane.since, pane.chances - 1});
    return pane;
  }

  template <typename Predicate>
  void removeIf(Predicate&& isToGo) {
    Pane* kept = panes_.begin();
    for (const Pane& pane : panes()) {
      if (!isToGo(pane)) *kept++ = pane;
    }
    panes_.erase(kept, panes_.end());
    gone_ = 0;
  }

 private:
  Array<Pane, District::Window> panes_;
  size_t gone_ = 0;
};

}  // namespace pxc::shield
