// The program's shielded mappings, as they are made, moved, inherited and ended.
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
  // For a new mapping. Gives the negative of its error.
  long shield(Range range);
  // Its pages from `arguments` up stay clear, so that `ps` can read them.
  void shieldMainStack(uintptr_t arguments, uintptr_t end);
  void setTrait(Range range, uint32_t trait, bool isOn) { regions_.setTrait(range, trait, isOn); }
  void noteUnmapped(Range range);
  // Does it, and gives its result or kNotShielded. It must not shrink in place, nor replace a shielded range.
  long remap(const Remapping& remapping);

  // In a forked child, with its own userfaultfd.
  void inherit();
  // So that whatever still shares this memory once the userfaultfd is closed gets a fault, and not zeros.
  void forbidAll();

 private:
  void replace(Region region);
  void watchAgain(Range range);
  void followStack();

  const Userfault& userfault_;
  Pages& pages_;
  Regions regions_;
  uintptr_t stackBottom_ = 0;
};

}  // namespace pxc::shield
