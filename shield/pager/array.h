// A vector of trivial records that has an arena to itself, and so never reallocates.
#pragma once

#include <algorithm>

#include "shield/common/system_call.h"
#include "shield/pager/arenas.h"

namespace pxc::shield {

template <typename T, Arena kArena>
class Array {
 public:
  T* begin() const { return pointerAt<T>(startOf(kArena)); }
  T* end() const { return begin() + size_; }
  T& operator[](size_t index) const { return begin()[index]; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  // Appends a record. Its bytes are zero, unless an earlier record used the same place.
  T& grow() {
    constexpr uintptr_t kMinStep = 0x10000;
    if (const uintptr_t needed = (size_ + 1) * sizeof(T); needed > mapped_) {
      const uintptr_t larger = pageFrom(needed + std::max(kMinStep, needed / 64));
      extend(kArena, mapped_, larger);
      mapped_ = larger;
    }
    return begin()[size_++];
  }
  T pop() { return begin()[--size_]; }

  T* insert(T* before, T record) {
    grow();
    std::copy_backward(before, end() - 1, end());
    *before = record;
    return before;
  }
  T* erase(T* first, T* last) {
    size_ = std::copy(last, end(), first) - begin();
    return first;
  }
  void clear() { size_ = 0; }

 private:
  size_t size_ = 0;
  uintptr_t mapped_ = 0;
};

}  // namespace pxc::shield
