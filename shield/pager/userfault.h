// The program's userfaultfd.
//
// While a thread is unmapping or discarding registered memory, and until its event has been read, the calls
// that change pages fail with EAGAIN. So none of them acts on state that the event makes stale.
#pragma once

#include <linux/userfaultfd.h>

#include <span>

#include "shield/common/range.h"

namespace pxc::shield {

class Userfault {
 public:
  // Stops the program on failure.
  void open();
  // Makes the kernel keep the userfaultfd open for as long as any task shares this memory, whichever tasks
  // are killed.
  void tieToAddressSpace() const;
  int descriptor() const { return descriptor_; }
  bool canMove() const { return canMove_; }

  // These return a negative errno on failure.
  long registerRange(Range range) const;
  long unregisterRange(Range range) const;
  // Copies pages in and wakes the waiting threads. Returns the bytes filled, which may be fewer than the
  // range.
  long fill(Range range, const void* from) const;
  long move(uintptr_t page, uintptr_t to) const;
  long writeProtect(uintptr_t page) const;
  void wake(uintptr_t page) const;
  // Returns true if a thread is changing registered memory. `page` may be any registered page.
  bool isChanging(uintptr_t page) const;

  // Reads the pending messages without blocking.
  std::span<uffd_msg> read(std::span<uffd_msg> room) const;

 private:
  long control(unsigned long request, void* argument) const;

  int descriptor_ = -1;
  bool canMove_ = false;
};

}  // namespace pxc::shield
