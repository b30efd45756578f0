#include "shield/pager/evictor.h"

#include <sys/mman.h>

#include "shield/common/system_call.h"
#include "shield/pager/stop.h"
#include "vault/protocol/page_copy.h"

namespace pxc::shield {

void Remover::start(bool mayMove) {
  moves_ = mayMove && userfault_.canMove();
  for (Scratch* scratch : {&plain_, &locked_}) scratch->used = scratch->size;
}

// Emptying it while it is registered would be an event, for which the pager would wait on itself.
bool Remover::empty(Scratch& scratch) const {
  const Range range = Range::around(startOf(scratch.district), scratch.size);
  if (!scratch.isMapped) extend(scratch.district, 0, scratch.size);
  scratch.isMapped = true;
  must(userfault_.unwatch(range), "empty the pager's scratch pages");
  discard(range);
  if (scratch.isLocked && sys(SYS_mlock2, range.begin, range.size(), MLOCK_ONFAULT) < 0) return false;
  must(userfault_.watch(range), "register the pager's scratch pages");
  scratch.used = 0;
  return true;
}

long Remover::moveTo(Scratch& scratch, uintptr_t page) const {
  // A reader from outside, such as a debugger, may have filled a place while the scratch was unregistered.
  for (;; scratch.used += kPageSize) {
    if (scratch.used == scratch.size && !empty(scratch)) return -EINVAL;
    const uintptr_t place = startOf(scratch.district) + scratch.used;
    const long error = userfault_.move(page, place);
    if (error == -EEXIST) continue;
    if (error < 0) return error;
    scratch.used += kPageSize;
    return static_cast<long>(place);
  }
}

// Write-protection holds the writers, and fails if the page is no longer the shield's. It cannot hold the
// readers, so the page is then remapped: that leaves it missing, and keeps its frame within reach to be
// wiped.
long Remover::protectAndDetach(uintptr_t page) {
  if (const long error = userfault_.writeProtect(page); error < 0) return error;
  const long place =
      must(sysWithPass(SYS_mremap, page, kPageSize, kPageSize,
                       MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, startOf(District::Detached)),
           "detach a page");
  // The first also lifts a protection key, on a processor that has them.
  if (sys(SYS_pkey_mprotect, place, kPageSize, PROT_READ | PROT_WRITE, 0) < 0)
    must(sys(SYS_mprotect, place, kPageSize, PROT_READ | PROT_WRITE), "read a detached page");
  if (!moves_) return place;

  // Direct I/O is allowed where pages can be moved, and only a move notices it.
  sys(SYS_munlock, place, kPageSize);
  const long moved = moveTo(plain_, place);
  if (moved == -EBUSY)
    stopProgram(Text("a device is using a read-only or executable page; turn direct I/O off in the program"));
  return moved > 0 ? moved : place;
}

Removal Remover::remove(uintptr_t page, uint8_t* copy) {
  // Only pages that are readable and writable, and no more, can be moved.
  long place = moves_ ? moveTo(plain_, page) : -EINVAL;
  if (place == -EINVAL && moves_) place = moveTo(locked_, page);
  if (place == -EINVAL) place = protectAndDetach(page);
  if (place == -EAGAIN) return Removal::Changing;
  if (place == -ENOENT) return Removal::Absent;
  if (place == -EBUSY) return Removal::NonCopyable;
  void* taken = pointerAt(must(place, "evict a page"));
  if (copy != nullptr) copyPage(copy, taken);
  wipePage(taken);
  return Removal::Taken;
}

}  // namespace pxc::shield
