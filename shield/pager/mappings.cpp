#include "shield/pager/mappings.h"

#include <sys/mman.h>

#include "shield/pager/stop.h"

namespace pxc::shield {
namespace {

// The kernel keeps a gap below a stack.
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
  const long result = userfault_.watch(range);
  if (result == 0) replace({range});
  return result;
}

// While it was unregistered, any read of a missing page put zeros there.
void Mappings::watchAgain(Range range) {
  must(userfault_.watch(range), "shield a mapping again");
  if (pages_.hasImpostor(range))
    stopProgram(
        Text("its memory was read in the middle of a fork or mremap, by a debugger or another thread"));
}

// It is registered whole. Were it split, pthread_getattr_np would take its top for all of it.
void Mappings::shieldMainStack(uintptr_t arguments, uintptr_t end) {
  stackBottom_ = bottomOfStackAt(arguments);
  must(shield({stackBottom_, end}), "shield the stack");
  pages_.adopt({stackBottom_, arguments});
}

// It grows with no word to the pager, and stays registered.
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
  const uint32_t traits = region->traits;
  if ((flags & (MREMAP_FIXED | MREMAP_DONTUNMAP)) == 0) {
    const long grown = sysWithPass(SYS_mremap, from.begin, from.size(), size, flags & ~MREMAP_MAYMOVE);
    if (grown >= 0) replace({{from.end, from.begin + size}, traits});
    if (grown != -ENOMEM || (flags & MREMAP_MAYMOVE) == 0) return grown;
  }

  // Moving it while it is registered would be an event, for which the pager would wait on itself.
  if (const long error = userfault_.unwatch(from); error < 0) return error;
  const long moved = sysWithPass(SYS_mremap, from.begin, from.size(), size, flags, to);
  const bool remains = moved < 0 || (flags & MREMAP_DONTUNMAP) != 0;
  if (remains) watchAgain(from);
  if (moved < 0) return moved;
  const Range target = Range::around(moved, size);
  replace({target, traits});
  pages_.rename(Range::around(from.begin, std::min(from.size(), size)), target.begin);
  watchAgain(target);
  if (!remains) noteUnmapped(from);
  return moved;
}

void Mappings::inherit() {
  followStack();
  Range rest = kEverything;
  while (const Region* next = regions_.within(rest)) {
    const Region region = *next;
    if ((region.traits & kLeftOutOfChild) != 0) {
      noteUnmapped(region.range);
    } else {
      if ((region.traits & kZeroInChild) != 0) pages_.forget(region.range);
      watchAgain(region.range);
    }
    rest.begin = region.range.end;
  }
}

void Mappings::forbidAll() {
  followStack();
  for (const Region& region : regions_) sys(SYS_mprotect, region.range.begin, region.range.size(), PROT_NONE);
}

}  // namespace pxc::shield
