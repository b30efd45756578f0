#include "shield/pager/arenas.h"

#include <sys/mman.h>

#include "shield/common/system_call.h"
#include "shield/pager/stop.h"

namespace pxc::shield {
namespace {

constexpr uintptr_t kMaxFramesSize = uintptr_t{4} << 40;

uintptr_t arenaOffset = 0;

}  // namespace

void placeArenas() {
  must(sys(SYS_getrandom, &arenaOffset, sizeof arenaOffset, 0), "draw a random address");
  arenaOffset = pageOf(arenaOffset % (kArenaSize / 8));
}

uintptr_t startOf(Arena arena) {
  return kFirstArena + static_cast<uintptr_t>(arena) * kArenaSize + arenaOffset;
}

void extend(Arena arena, uintptr_t fromSize, uintptr_t toSize) {
  const bool fits = toSize <= (arena == Arena::Frames ? kMaxFramesSize : kArenaSize);
  must(fits ? sys(SYS_mmap, startOf(arena) + fromSize, toSize - fromSize, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0)
            : -ENOMEM,
       "find room for the sealed pages");
}

void discard(Range range) {
  if (sys(SYS_madvise, range.begin, range.size(), MADV_DONTNEED) != -EINVAL) return;
  // EINVAL means that the program has called mlockall.
  sys(SYS_munlock, range.begin, range.size());
  sys(SYS_madvise, range.begin, range.size(), MADV_DONTNEED);
}

}  // namespace pxc::shield
