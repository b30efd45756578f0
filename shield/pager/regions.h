// The ranges that are shielded, which a forked child must register again.
#pragma once

#include "shield/pager/array.h"

namespace pxc::shield {

// Bits of Region::forkFlags.
constexpr uint32_t kDontFork = 1;    // MADV_DONTFORK
constexpr uint32_t kWipeOnFork = 2;  // MADV_WIPEONFORK

struct Region {
  Range range;
  uint32_t forkFlags;
};

// The regions are sorted by address, and neighbours with the same flags are merged.
class Regions {
 public:
  const Region* begin() const { return regions_.begin(); }
  const Region* end() const { return regions_.end(); }
  // Returns the first region that overlaps the range, or null.
  const Region* within(Range range) const;

  void add(Region region);
  void remove(Range range);
  // Sets or clears the flag on the parts of the range that are shielded.
  void setForkFlag(Range range, uint32_t forkFlag, bool isOn);

 private:
  Region* firstEndingAfter(uintptr_t address) const;

  Array<Region, Arena::Regions> regions_;
};

}  // namespace pxc::shield
