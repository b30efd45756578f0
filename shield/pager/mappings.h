// Tracks the program's shielded mappings as they are created, moved, inherited and unmapped.
#pragma once

#include "shield/pager/pages.h"
#include "shield/pager/regions.h"

namespace pxc::shield {

// The arguments of mremap.
struct Remapping {
  Range from;
  uintptr_t size;
  long flags;
  uintptr_t to;
};

constexpr long kNotShielded = 0;

class Mappings {
 public:
  constexpr Mappings(const Userfault& userfault, Pages& pages) : userfault_(userfault), pages_(pages) {}

  bool isShielded(uintptr_t page) const { return regions_.within(Range::around(page, 1)) != nullptr; }
  // Shields a new mapping. Returns a negative errno on failure.
  long shield(Range range);
  // The stack's pages from `arguments` up stay clear, so that `ps` can read them.
  void shieldMainStack(uintptr_t arguments, uintptr_t end);
  void setForkFlag(Range range, uint32_t forkFlag, bool isOn) { regions_.setForkFlag(range, forkFlag, isOn); }
  void noteUnmapped(Range range);
  // Performs the mremap, and returns its result or kNotShielded. The call must not shrink in place or replace
  // a shielded range.
  long remap(const Remapping& remapping);

  // Registers the inherited mappings with a forked child's own userfaultfd.
  void inherit();
  // Makes every shielded mapping inaccessible, so that a task that still shares this memory after the
  // userfaultfd closes faults instead of reading zeros.
  void makeInaccessible();

 private:
  void replace(Region region);
  void registerAgain(Range range);
  void followStack();

  const Userfault& userfault_;
  Pages& pages_;
  Regions regions_;
  uintptr_t stackBottom_ = 0;
};

}  // namespace pxc::shield
