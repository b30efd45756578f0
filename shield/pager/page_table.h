// What the pager knows of each page that the program has touched.
#pragma once

#include "shield/pager/array.h"

namespace pxc::shield {

enum class PageState : uint8_t { Untouched, Clear, Sealed };

struct PageRecord {
  // What a sealed page's tag must bind. Its identity is its address less `moved`.
  uint64_t owner;
  uint64_t version;
  uint64_t moved;  // by mremap, since it was sealed
  uint32_t frame;
  uint32_t evictedAt;  // a count of faults, which wraps
  uint8_t chances;     // how often it last went round the window before it was evicted
  PageState state;
};

// A record stays where it is until it is erased.
class PageTable {
 public:
  // Null if it is untouched.
  PageRecord* find(uintptr_t page) const;
  size_t size() const { return size_; }
  PageState stateOf(uintptr_t page) const;
  PageRecord& insert(uintptr_t page, const PageRecord& record);
  void erase(uintptr_t page);
  // The first that has been touched, or else the range's end.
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
  Array<Branch, District::Directory> directory_;
  Array<Leaf, District::Leaves> leaves_;
  Array<uint32_t, District::FreeLeaves> freeLeaves_;
};

}  // namespace pxc::shield
