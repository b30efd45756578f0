// The program's userfaultfd.
//
// While a thread is unmapping or emptying registered memory, and until its event has been read, the calls
// that change pages fail with EAGAIN. So none acts on what the pager believed before that event.
#pragma once

#include <linux/userfaultfd.h>

#include <span>

#include "shield/common/range.h"

namespace pxc::shield {

class Userfault {
 public:
  // Stops the program if it cannot.
  void open();
  // Has the kernel keep it open for as long as any task has this memory, whichever are killed.
  void tieToMemory() const;
  int descriptor() const { return descriptor_; }
  bool canMove() const { return canMove_; }

  // Each gives the negative of its error.
  long watch(Range range) const;
  long unwatch(Range range) const;
  // Wakes those that wait. Gives the bytes that it filled, which may be fewer.
  long fill(Range range, const void* from) const;
  long move(uintptr_t page, uintptr_t to) const;
  long writeProtect(uintptr_t page) const;
  void wake(uintptr_t page) const;
  // Whether a thread is changing registered memory. It needs any registered page.
  bool isChanging(uintptr_t page) const;

  // Does not wait.
  std::span<uffd_msg> read(std::span<uffd_msg> room) const;

 private:
  long control(unsigned long request, void* argument) const;

  int descriptor_ = -1;
  bool canMove_ = false;
};

}  // namespace pxc::shield
