// Takes a page from the program. It is out of reach before it is read or wiped, so no thread loses a write to
// it, or sees the zeros.
#pragma once

#include "shield/pager/arenas.h"
#include "shield/pager/userfault.h"

namespace pxc::shield {

enum class Removal {
  Taken,
  Absent,       // the program has dropped it
  NonCopyable,  // by a device, for now
  Changing,     // as Userfault says
};

class Remover {
 public:
  constexpr explicit Remover(const Userfault& userfault) : userfault_(userfault) {}

  // With each new userfaultfd.
  void start(bool mayMove);
  // Otherwise it would take a page that a device is reading or writing.
  bool seesPinnedPages() const { return moves_; }
  // Copies it, unless `copy` is null, and wipes it.
  Removal remove(uintptr_t page, uint8_t* copy);

 private:
  // Empty, registered pages to move to. The kernel moves only between mappings that are locked alike.
  struct Scratch {
    District district;
    uintptr_t size;
    bool isLocked;
    bool isMapped;
    uintptr_t used;
  };

  bool empty(Scratch& scratch) const;
  // Each gives the page's new address, or the negative of its error.
  long moveTo(Scratch& scratch, uintptr_t page) const;
  long protectAndDetach(uintptr_t page);

  const Userfault& userfault_;
  bool moves_ = false;
  Scratch plain_{District::Scratch, uintptr_t{64} * kPageSize, false};
  Scratch locked_{District::LockedScratch, kPageSize, true};
};

}  // namespace pxc::shield
