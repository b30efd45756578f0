#include "shield/hooks/memory.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "shield/hooks/lock.h"
#include "shield/hooks/process.h"

namespace pxc::shield {
namespace {

// glibc's thread descriptor has 2,304 bytes, and is aligned below the end of the stack.
constexpr uintptr_t kMaxDescriptorSize = 3072;

bool isDevZero(long file) {
  constexpr dev_t kZeroDevice = 1 << 8 | 5;
  struct stat status {};
  return sys(SYS_fstat, file, &status) == 0 && S_ISCHR(status.st_mode) && status.st_rdev == kZeroDevice;
}

bool isShieldable(long flags, long file) {
  return (flags & MAP_TYPE) == MAP_PRIVATE && ((flags & MAP_ANONYMOUS) != 0 || isDevZero(file));
}

// The mapping is never populated, since the pager would not know of pages that the kernel filled in now.
long mapShielded(const MappingLock& lock, uintptr_t address, uintptr_t size, long protection, long flags) {
  if ((flags & (MAP_HUGETLB | MAP_GROWSDOWN)) != 0) return -ENOMEM;
  const long mapped =
      sys(SYS_mmap, address, size, protection, (flags & ~(MAP_POPULATE | MAP_LOCKED)) | MAP_ANONYMOUS, -1, 0);
  if (mapped < 0) return mapped;
  long error = lock.ask({Command::Shield, Range::around(mapped, size)}) < 0 ? -ENOMEM : 0;
  if (error == 0 && (flags & MAP_LOCKED) != 0 && sys(SYS_mlock2, mapped, size, MLOCK_ONFAULT) < 0)
    error = -EAGAIN;
  if (error != 0) sys(SYS_munmap, mapped, size);
  return error != 0 ? error : mapped;
}

long setForkFlag(Range range, long advice) {
  const bool isOn = advice == MADV_DONTFORK || advice == MADV_WIPEONFORK;
  const bool leavesOut = advice == MADV_DONTFORK || advice == MADV_DOFORK;
  const MappingLock lock;
  const long result = sysWithCookie(SYS_madvise, range.begin, range.size(), advice);
  // ENOMEM means that the range has a hole, but the advice still applies to the mapped parts.
  if (result == 0 || result == -ENOMEM)
    lock.ask(
        {isOn ? Command::SetForkFlag : Command::ClearForkFlag, range, leavesOut ? kDontFork : kWipeOnFork});
  return result;
}

}  // namespace

long mapMemory(uintptr_t address, uintptr_t size, long protection, long flags, long file, long offset) {
  const bool replaces = (flags & MAP_FIXED) != 0;
  const bool shields = isShieldable(flags, file);
  if (!replaces && !shields) return sys(SYS_mmap, address, size, protection, flags, file, offset);
  const MappingLock lock;
  if (replaces) lock.evict(Range::around(address, size));
  return shields ? mapShielded(lock, address, size, protection, flags)
                 : sys(SYS_mmap, address, size, protection, flags, file, offset);
}

long mapThreadStack(uintptr_t address, uintptr_t size, long protection, long flags) {
  if (!process().settings.shieldsStacks) return sys(SYS_mmap, address, size, protection, flags, -1, 0);
  const long mapped = mapMemory(address, size, protection, flags, -1, 0);
  if (mapped >= 0) keepDescriptorClear(mapped + size);
  return mapped;
}

void keepDescriptorClear(uintptr_t end) {
  MappingLock().ask({Command::KeepClear, Range::around(end - kMaxDescriptorSize, kMaxDescriptorSize)});
}

long unmapMemory(uintptr_t address, uintptr_t size) {
  const MappingLock lock;
  lock.evict(Range::around(address, size));
  return sys(SYS_munmap, address, size);
}

long remapMemory(uintptr_t address, uintptr_t oldSize, uintptr_t size, long flags, uintptr_t to) {
  const Range from = Range::around(address, oldSize);
  const bool isFixed = (flags & MREMAP_FIXED) != 0;
  const Range target = Range::around(isFixed ? to : 0, size);
  const bool isMalformed = address != from.begin || target.size() == 0 ||
                           (flags & ~(MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP)) != 0 ||
                           (flags != 0 && (flags & MREMAP_MAYMOVE) == 0) ||
                           ((flags & MREMAP_DONTUNMAP) != 0 && from.size() != target.size()) ||
                           (isFixed && (to != target.begin || from.overlaps(target)));
  if (isMalformed) return -EINVAL;

  const MappingLock lock;
  if (target.size() < from.size()) lock.evict({from.begin + target.size(), from.end});
  if (isFixed) {
    // The pager cannot map over shielded memory, so the target is replaced here, once the source is known to
    // exist.
    if (sys(SYS_msync, address, 1, MS_ASYNC) < 0) return -EFAULT;
    lock.evict(target);
    const long placed = sys(SYS_mmap, to, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    if (placed < 0) return placed;
  }
  const bool staysWithin = (flags & ~MREMAP_MAYMOVE) == 0 && target.size() <= from.size();
  const long result =
      staysWithin ? kNotShielded
                  : lock.ask({.command = Command::Remap, .remapping = {from, target.size(), flags, to}});
  return result != kNotShielded ? result : sysWithCookie(SYS_mremap, address, oldSize, size, flags, to);
}

long adviseOnMemory(uintptr_t address, uintptr_t size, long advice) {
  if (address != pageOf(address) || pageFrom(address + size) < address) return -EINVAL;
  switch (advice) {
    case MADV_DONTFORK:
    case MADV_DOFORK:
    case MADV_WIPEONFORK:
    case MADV_KEEPONFORK:
      return setForkFlag(Range::around(address, size), advice);
    case MADV_FREE:
    case MADV_DONTNEED:
    case MADV_DONTNEED_LOCKED: {
      const MappingLock lock;
      lock.evict(Range::around(address, size));
      const long error = sysWithCookie(SYS_madvise, address, size, advice);
      // MADV_FREE leaves pages in place, and the pager could not tell which were used again.
      return advice == MADV_FREE && error == 0 ? sys(SYS_madvise, address, size, MADV_DONTNEED) : error;
    }
    default:
      return sys(SYS_madvise, address, size, advice);
  }
}

// Populating a mapping would only push its pages through the window, and leave new ones unknown to the pager.
long lockMemory(uintptr_t address, uintptr_t size, long flags) {
  return sys(SYS_mlock2, address, size, flags | MLOCK_ONFAULT);
}

long lockAllMemory(long flags) { return sys(SYS_mlockall, flags != 0 ? flags | MCL_ONFAULT : 0); }

uintptr_t moveBreak(uintptr_t address) {
  const MappingLock lock;
  const uintptr_t old = sys(SYS_brk, 0);
  if (address == 0) return old;
  if (address < old) lock.evict({pageFrom(address), pageFrom(old)});
  const uintptr_t moved = sys(SYS_brk, address);
  const bool hasGrown = pageFrom(moved) > pageFrom(old);
  return hasGrown && lock.ask({Command::Shield, {pageFrom(old), pageFrom(moved)}}) < 0 ? sys(SYS_brk, old)
                                                                                       : moved;
}

}  // namespace pxc::shield
