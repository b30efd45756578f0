// The program's pages, each of which is in the window or sealed.
//
// A function that returns false ran into a change to the program's mappings. Read the events, and call it
// again.
#pragma once

#include "shield/pager/evictor.h"
#include "shield/pager/frames.h"
#include "shield/pager/page_table.h"
#include "shield/pager/read_ahead.h"
#include "shield/pager/statistics.h"
#include "shield/pager/vault_link.h"
#include "shield/pager/window.h"

namespace pxc::shield {

class Pages {
 public:
  constexpr Pages(const Userfault& userfault, VaultLink& link)
      : userfault_(userfault), link_(link), evictor_(userfault) {}

  // Call this with each new userfaultfd.
  void start(const Settings& settings);
  bool seesPinnedPages() const { return evictor_.seesPinnedPages(); }
  bool hasAnyClear() const { return window_.size() != 0; }
  PageCounts counts() const { return {opened_, sealed_, table_.size(), workingSet_, refaults_}; }
  // Begins a new count of the working set.
  void startPeriod();

  // The pages that this evicts are still being sealed when it returns, and count as clear until
  // finishSealing(). Call that before any other function here except serveFault(), evict() and forget().
  bool serveFault(uintptr_t page);
  void finishSealing();
  // Makes the page present and leaves it out of the window, so that it stays in the clear for as long as it
  // is mapped.
  bool keepClear(uintptr_t page);
  // Adds pages that were in use before they were registered. The window may be over its limit until the next
  // fault.
  void adopt(Range range);
  // Evicts the pages that entered the window before the given time. A page that a device has pinned stays.
  bool evict(Range range, Time before = Time::max());
  // Drops the records of a range that the kernel has emptied, or is about to.
  void forget(Range range);
  // Returns true if the kernel has mapped a page where a sealed one belongs. The range must be mapped.
  bool hasStrayPage(Range range) const;
  // Moves the pages' records after an mremap.
  void rename(Range from, uintptr_t to);
  // Wipes every clear page once the program has ended. It may be called in the middle of another function.
  bool wipeAll();

 private:
  bool bringIn(Range range);
  void submitOpening(Range range);
  void awaitOpening(Range range, Time began);
  long install(Range range, bool isSealed);
  void admit(Range range, bool isSealed);

  bool makeRoom(size_t count);
  Eviction takeToSeal(uintptr_t page);
  void submitSealing();

  const Userfault& userfault_;
  VaultLink& link_;
  Evictor evictor_;
  PageTable table_;
  Frames frames_;
  Window window_;
  ReadAhead readAhead_;
  uint32_t windowSize_ = 0;
  uint32_t faults_ = 0;

  uint64_t opened_ = 0;
  uint64_t sealed_ = 0;
  uint64_t workingSet_ = 0;
  uint64_t refaults_ = 0;
  uint32_t periodStart_ = 0;  // as a count of faults

  Time medianOpenTime_ = std::chrono::microseconds(15);
  uint32_t opening_ = 0;  // the count of ring pages that may hold plaintext
  std::array<uintptr_t, vault::kMaxPages> sealing_{};
  uint32_t sealingCount_ = 0;
  uint32_t sealingSince_ = 0;  // as a count of faults
  bool isSealingSubmitted_ = false;
};

}  // namespace pxc::shield
