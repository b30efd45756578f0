// The program's pages, each of which is in the window or sealed.
//
// A function that gives false met a change to the program's mappings. Read the events, and call it again.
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
      : userfault_(userfault), link_(link), remover_(userfault) {}

  // With each new userfaultfd.
  void start(const Settings& settings);
  bool seesPinnedPages() const { return remover_.seesPinnedPages(); }
  bool hasAnyClear() const { return window_.size() != 0; }
  PageCounts counts() const { return {opened_, sealed_, table_.size(), workingSet_, returns_}; }
  // Begins a new count of the working set.
  void startPeriod();

  // What it evicts is still being sealed when it returns, and counts as clear until finishSealing(). Call
  // that before any function here but this one, evict() and forget().
  bool serveFault(uintptr_t page);
  void finishSealing();
  // Makes it present, and leaves it out of the window, and so in the clear, for as long as it is mapped.
  bool keepClear(uintptr_t page);
  // For pages that were in use before they were registered. The window may be too full until the next fault.
  void adopt(Range range);
  // Those that came into the window before that time. One that a device has pinned stays.
  bool evict(Range range, Time before = Time::max());
  // For a range that the kernel has emptied, or is about to.
  void forget(Range range);
  // Whether the kernel has a page of its own in place of one that is sealed. The range must be mapped.
  bool hasImpostor(Range range) const;
  // After mremap.
  void rename(Range from, uintptr_t to);
  // Once the program has ended. It may be called from the middle of another function.
  bool wipeAll();

 private:
  bool bringIn(Range range);
  void submitOpening(Range range);
  void awaitOpening(Range range, Time began);
  long install(Range range, bool isSealed);
  void admit(Range range, bool isSealed);

  bool makeRoom(size_t count);
  Removal takeToSeal(uintptr_t page);
  void submitSealing();

  const Userfault& userfault_;
  VaultLink& link_;
  Remover remover_;
  PageTable table_;
  Frames frames_;
  Window window_;
  ReadAhead readAhead_;
  uint32_t windowSize_ = 0;
  uint32_t faults_ = 0;

  uint64_t opened_ = 0;
  uint64_t sealed_ = 0;
  uint64_t workingSet_ = 0;
  uint64_t returns_ = 0;
  uint32_t periodStart_ = 0;  // as a count of faults

  Time usualOpening_ = std::chrono::microseconds(15);
  uint32_t opening_ = 0;  // pages of the ring that may be clear
  std::array<uintptr_t, vault::kMaxPages> sealing_{};
  uint32_t sealingCount_ = 0;
  uint32_t sealingSince_ = 0;  // as a count of faults
  bool isSealingSubmitted_ = false;
};

}  // namespace pxc::shield
