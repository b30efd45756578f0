#include "shield/pager/mappings.h"

#include <sys/mman.h>

#include "shield/pager/stop.h"

namespace pxc::shield {
namespace {

// Finds the first unmapped page below, since the kernel keeps a guard gap under a stack.
uintptr_t bottomOfStackAt(uintptr_t page) {
  uint8_t state = 0;
  while (sys(SYS_mincore, page - kPageSize, kPageSize, &state) == 0) page -= kPageSize;
  return page;
}

}  // namespace

void Mappings::replace(Region region) {
  pages_.forget(region.range);
  regions_.add(region);
}

long Mappings::shield(Range range) {
  const long result = userfault_.registerRange(range);
  if (result == 0) replace({range});
  return result;
}

// While the range was unregistered, any read of a missing page would have mapped zeros there.
void Mappings::registerAgain(Range range) {
  must(userfault_.registerRange(range), "shield a mapping again");
  if (pages_.hasStrayPage(range))
    stopProgram(Text(
        "the program's memory was read in the middle of a fork or mremap, by a debugger or another thread"));
}

// The stack is registered as one mapping. If it were split, pthread_getattr_np would mistake the top part for
// the whole.
void Mappings::shieldMainStack(uintptr_t arguments, uintptr_t end) {
  stackBottom_ = bottomOfStackAt(arguments);
  must(shield({stackBottom_, end}), "shield the stack");
  pages_.adopt({stackBottom_, arguments});
}

// The main stack grows without notifying the pager, and its new pages are registered too.
void Mappings::followStack() {
  if (stackBottom_ == 0) return;
  const uintptr_t end = stackBottom_;
  stackBottom_ = bottomOfStackAt(end);
  if (stackBottom_ != end) regions_.add({{stackBottom_, end}});
}

void Mappings::noteUnmapped(Range range) {
  pages_.forget(range);
  regions_.remove(range);
}

long Mappings::remap(const Remapping& remapping) {
  const auto [from, size, flags, to] = remapping;
  const Region* region = regions_.within(from);
  if (region == nullptr) return kNotShielded;
  if (region->range.begin > from.begin || region->range.end < from.end) return -EFAULT;
  const uint32_t forkFlags = region->forkFlags;
  if ((flags & (MREMAP_FIXED | MREMAP_DONTUNMAP)) == 0) {
    const long grown = sysWithCookie(SYS_mremap, from.begin, from.size(), size, flags & ~MREMAP_MAYMOVE);
    if (grown >= 0) replace({{from.end, from.begin + size}, forkFlags});
    if (grown != -ENOMEM || (flags & MREMAP_MAYMOVE) == 0) return grown;
  }

  // Moving a registered range would raise an event, and the pager would deadlock on it.
  if (const long error = userfault_.unregisterRange(from); error < 0) return error;
  const long moved = sysWithCookie(SYS_mremap, from.begin, from.size(), size, flags, to);
  const bool remains = moved < 0 || (flags & MREMAP_DONTUNMAP) != 0;
  if (remains) registerAgain(from);
  if (moved < 0) return moved;
  const Range target = Range::around(moved, size);
  replace({target, forkFlags});
  pages_.rename(Range::around(from.begin, std::min(from.size(), size)), target.begin);
  registerAgain(target);
  if (!remains) noteUnmapped(from);
  return moved;
}

void Mappings::inherit() {
  followStack();
  Range rest = kEverything;
  while (const Region* next = regions_.within(rest)) {
    const Region region = *next;
    if ((region.forkFlags & kDontFork) != 0) {
      noteUnmapped(region.range);
    } else {
      if ((region.forkFlags & kWipeOnFork) != 0) pages_.forget(region.range);
      registerAgain(region.range);
    }
    rest.begin = region.range.end;
  }
}

void Mappings::makeInaccessible() {
  followStack();
  for (const Region& region : regions_) sys(SYS_mprotect, region.range.begin, region.range.size(), PROT_NONE);
}

}  // namespace pxc::shield
