// The arenas that hold the shield's own memory. They lie far from the program's mappings, so that they never
// take an address that the program has just freed and expects to reuse. They are not shielded, and a forked
// child gets a copy.
#pragma once

#include "shield/common/range.h"

namespace pxc::shield {

enum class Arena : uintptr_t {
  Ring,
  TriggerPages,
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
  Frames,  // must be last, since it is larger than the others
};

constexpr uintptr_t kFirstArena = uintptr_t{32} << 40;
constexpr uintptr_t kArenaSize = uintptr_t{64} << 30;

// Gives the arenas a random start within the first eighth of their ranges. Call it once, before the functions
// below.
void placeArenas();
uintptr_t startOf(Arena arena);
// Grows the arena by mapping zero pages at its end.
void extend(Arena arena, uintptr_t fromSize, uintptr_t toSize);
// Returns the memory to the kernel. It then reads as zeros.
void discard(Range range);

}  // namespace pxc::shield
