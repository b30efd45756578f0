// The shield's own memory. It lies far from the program's, so that it never takes an address that the program
// has just freed and counts on. It is not shielded, and a forked child gets a copy.
#pragma once

#include "shield/common/range.h"

namespace pxc::shield {

enum class District : uintptr_t {
  Ring,
  Bells,
  Scratch,
  LockedScratch,
  Detached,
  Faults,
  Regions,
  Window,
  Directory,
  Leaves,
  FreeLeaves,
  FreeFrames,
  Seals,
  Frames,  // the last, which is the larger
};

constexpr uintptr_t kFirstDistrict = uintptr_t{32} << 40;
constexpr uintptr_t kDistrictSize = uintptr_t{64} << 30;

// Gives each a random start within its first eighth. Once, before the others.
void placeDistricts();
uintptr_t startOf(District district);
// Maps more zeros at its end.
void extend(District district, uintptr_t fromSize, uintptr_t toSize);
// Gives the memory back. It then reads as zeros.
void discard(Range range);

}  // namespace pxc::shield
