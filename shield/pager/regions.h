// The ranges that are shielded, which a forked child must register again.
#pragma once

#include "shield/pager/array.h"

namespace pxc::shield {

// Bits of Region::traits.
constexpr uint32_t kLeftOutOfChild = 1;  // MADV_DONTFORK
constexpr uint32_t kZeroInChild = 2;     // MADV_WIPEONFORK

struct Region {
  Range range;
  uint32_t traits;
};

// In order. Neighbours with the same traits are one.
class Regions {
 public:
  const Region* begin() const { return regions_.begin(); }
  const Region* end() const { return regions_.end(); }
  // The first that overlaps it, or null.
  const Region* within(Range range) const;

  void add(Region region);
  void remove(Range range);
  // Of those parts of the range that are shielded.
  void setTrait(Range range, uint32_t trait, bool isOn);

 private:
  Region* firstEndingAfter(uintptr_t address) const;

  Array<Region, District::Regions> regions_;
};

}  // namespace pxc::shield
