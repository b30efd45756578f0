// The pages that are in the clear, in eviction order.
#pragma once

#include <span>
#include <utility>

#include "shield/pager/array.h"

namespace pxc::shield {

struct WindowEntry {
  uintptr_t page;
  Time since;
  uint32_t chances;  // the passes through the window that the page has left
};

class Window {
 public:
  size_t size() const { return entries_.size() - head_; }
  std::span<WindowEntry> entries() const { return {entries_.begin() + head_, size()}; }
  void add(const WindowEntry& entry) { entries_.grow() = entry; }

  WindowEntry takeFirst() {
    const WindowEntry first = entries_[head_++];
    if (head_ > size()) entries_.erase(entries_.begin(), entries_.begin() + std::exchange(head_, 0));
    return first;
  }

  // Returns the first entry with no chances left. Each entry before it uses one up, and moves to the back.
  WindowEntry takeVictim() {
    WindowEntry entry = takeFirst();
    for (; entry.chances != 0; entry = takeFirst()) add({entry.page, entry.since, entry.chances - 1});
    return entry;
  }

  template <typename Predicate>
  void removeIf(Predicate&& shouldRemove) {
    WindowEntry* kept = entries_.begin();
    for (const WindowEntry& entry : entries()) {
      if (!shouldRemove(entry)) *kept++ = entry;
    }
    entries_.erase(kept, entries_.end());
    head_ = 0;
  }

 private:
  Array<WindowEntry, Arena::Window> entries_;
  size_t head_ = 0;
};

}  // namespace pxc::shield
