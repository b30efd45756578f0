// Whole pages of the address space.
#pragma once

#include "vault/protocol/page.h"

namespace pxc::shield {

constexpr uintptr_t pageOf(uintptr_t address) { return address / kPageSize * kPageSize; }
constexpr uintptr_t pageFrom(uintptr_t address) { return pageOf(address + kPageSize - 1); }

struct Range {
  uintptr_t begin;
  uintptr_t end;

  // Returns the pages that the bytes touch. The range is empty if the bytes wrap around the address space.
  static constexpr Range around(uintptr_t address, uintptr_t size) {
    const uintptr_t end = pageFrom(address + size);
    return {pageOf(address), end < address ? pageOf(address) : end};
  }
  constexpr uintptr_t size() const { return end - begin; }
  constexpr bool contains(uintptr_t address) const { return address >= begin && address < end; }
  constexpr bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
};

constexpr Range kEverything{0, pageOf(UINTPTR_MAX)};

}  // namespace pxc::shield
