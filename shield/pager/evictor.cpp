#include "shield/pager/evictor.h"

#include <sys/mman.h>

#include "shield/common/system_call.h"
#include "shield/pager/stop.h"
#include "vault/protocol/page_copy.h"

namespace pxc::shield {

void Evictor::start(bool mayMove) {
  moves_ = mayMove && userfault_.canMove();
  for (Scratch* scratch : {&plain_, &locked_}) scratch->used = scratch->size;
}

// Discarding the scratch pages while they are registered would raise an event, and the pager would deadlock
// on it.
bool Evictor::reset(Scratch& scratch) const {
  const Range range = Range::around(startOf(scratch.arena), scratch.size);
  if (!scratch.isMapped) extend(scratch.arena, 0, scratch.size);
  scratch.isMapped = true;
  must(userfault_.unregisterRange(range), "empty the pager's scratch pages");
  discard(range);
  if (scratch.isLocked && sys(SYS_mlock2, range.begin, range.size(), MLOCK_ONFAULT) < 0) return false;
  must(userfault_.registerRange(range), "register the pager's scratch pages");
  scratch.used = 0;
  return true;
}

long Evictor::moveTo(Scratch& scratch, uintptr_t page) const {
  // An outside reader, such as a debugger, may have faulted a page in while the scratch was unregistered.
  for (;; scratch.used += kPageSize) {
    if (scratch.used == scratch.size && !reset(scratch)) return -EINVAL;
    const uintptr_t place = startOf(scratch.arena) + scratch.used;
    const long error = userfault_.move(page, place);
    if (error == -EEXIST) continue;
    if (error < 0) return error;
    scratch.used += kPageSize;
    return static_cast<long>(place);
  }
}

// Write-protection blocks writers, and fails if the page is no longer registered. It cannot block readers, so
// the page is then remapped. That leaves it missing, and keeps its frame mapped so that it can be wiped.
long Evictor::protectAndDetach(uintptr_t page) {
  if (const long error = userfault_.writeProtect(page); error < 0) return error;
  const long place =
      must(sysWithCookie(SYS_mremap, page, kPageSize, kPageSize,
                         MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, startOf(Arena::Detached)),
           "detach a page");
  // pkey_mprotect also clears a protection key, on CPUs that have them.
  if (sys(SYS_pkey_mprotect, place, kPageSize, PROT_READ | PROT_WRITE, 0) < 0)
    must(sys(SYS_mprotect, place, kPageSize, PROT_READ | PROT_WRITE), "read a detached page");
  if (!moves_) return place;

  // Direct I/O is allowed when UFFDIO_MOVE is available, and only a move detects its pin.
  sys(SYS_munlock, place, kPageSize);
  const long moved = moveTo(plain_, place);
  if (moved == -EBUSY)
    stopProgram(Text("a device is using a read-only or executable page; turn direct I/O off in the program"));
  return moved > 0 ? moved : place;
}

Eviction Evictor::evict(uintptr_t page, uint8_t* copy) {
  // UFFDIO_MOVE works only on pages whose protection is exactly read and write.
  long place = moves_ ? moveTo(plain_, page) : -EINVAL;
  if (place == -EINVAL && moves_) place = moveTo(locked_, page);
  if (place == -EINVAL) place = protectAndDetach(page);
  if (place == -EAGAIN) return Eviction::Changing;
  if (place == -ENOENT) return Eviction::Absent;
  if (place == -EBUSY) return Eviction::Pinned;
  void* taken = pointerAt(must(place, "evict a page"));
  if (copy != nullptr) copyPage(copy, taken);
  wipePage(taken);
  return Eviction::Taken;
}

}  // namespace pxc::shield
