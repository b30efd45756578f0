// The pager's record of each page that the program has touched.
#pragma once

#include "shield/pager/array.h"

namespace pxc::shield {

enum class PageState : uint8_t { Untouched, Clear, Sealed };

struct PageRecord {
  // The values that a sealed page's tag binds. The page's identity is its address minus `moved`.
  uint64_t owner;
  uint64_t version;
  uint64_t moved;  // the distance that mremap has moved the page since it was sealed
  uint32_t frame;
  uint32_t evictedAt;  // in faults; wraps around
  uint8_t chances;     // the extra passes through the window that the page got before its last eviction
  PageState state;
};

// A record's address is stable until it is erased.
class PageTable {
 public:
  // Returns null if the page is untouched.
  PageRecord* find(uintptr_t page) const;
  size_t size() const { return size_; }
  PageState stateOf(uintptr_t page) const;
  PageRecord& insert(uintptr_t page, const PageRecord& record);
  void erase(uintptr_t page);
  // Returns the first touched page in the range, or the range's end if there is none.
  uintptr_t firstIn(Range range) const;

  // The action takes a page and a copy of its record. It may insert outside the range.
  template <typename Action>
  void eraseEach(Range range, Action&& action) {
    for (; (range.begin = firstIn(range)) != range.end; range.begin += kPageSize) {
      const PageRecord record = *find(range.begin);
      erase(range.begin);
      action(range.begin, record);
    }
  }

 private:
  static constexpr uintptr_t kLeafPages = 512;
  static constexpr uintptr_t kLeafSpan = kLeafPages * kPageSize;
  using Leaf = std::array<PageRecord, kLeafPages>;
  struct Branch {
    uintptr_t start;
    uint32_t leaf;
    uint32_t touched;
  };

  Branch* branchFrom(uintptr_t page) const;
  bool holds(const Branch* branch, uintptr_t page) const;
  PageRecord& recordIn(const Branch& branch, uintptr_t page) const;

  size_t size_ = 0;
  Array<Branch, Arena::Directory> directory_;
  Array<Leaf, Arena::Leaves> leaves_;
  Array<uint32_t, Arena::FreeLeaves> freeLeaves_;
};

}  // namespace pxc::shield
