// Takes a page from the program. The page is unmapped before it is read or wiped, so no thread loses a write
// to it or sees the zeros.
#pragma once

#include "shield/pager/arenas.h"
#include "shield/pager/userfault.h"

namespace pxc::shield {

enum class Eviction {
  Taken,
  Absent,    // the program has discarded the page
  Pinned,    // a device has the page pinned for now
  Changing,  // the program's mappings are changing; see Userfault
};

class Evictor {
 public:
  constexpr explicit Evictor(const Userfault& userfault) : userfault_(userfault) {}

  // Call this with each new userfaultfd.
  void start(bool mayMove);
  // If this is false, eviction could take a page that a device is reading or writing.
  bool seesPinnedPages() const { return moves_; }
  // Copies the page out, unless `copy` is null, and then wipes it.
  Eviction evict(uintptr_t page, uint8_t* copy);

 private:
  // Empty, registered pages for UFFDIO_MOVE to move to. The kernel moves only between mappings with the same
  // mlock state.
  struct Scratch {
    Arena arena;
    uintptr_t size;
    bool isLocked;
    bool isMapped;
    uintptr_t used;
  };

  bool reset(Scratch& scratch) const;
  // These two return the page's new address, or a negative errno.
  long moveTo(Scratch& scratch, uintptr_t page) const;
  long protectAndDetach(uintptr_t page);

  const Userfault& userfault_;
  bool moves_ = false;
  Scratch plain_{Arena::Scratch, uintptr_t{64} * kPageSize, false};
  Scratch locked_{Arena::LockedScratch, kPageSize, true};
};

}  // namespace pxc::shield
