// Measures what paging has cost a process, and detects thrashing.
#pragma once

#include "shield/common/settings.h"
#include "shield/common/system_call.h"

namespace pxc::shield {

// What Pages has done since the process began, in pages.
struct PageCounts {
  uint64_t opened;
  uint64_t sealed;
  uint64_t mapped;      // the pages that the process has now, clear or sealed
  uint64_t workingSet;  // the distinct pages that have been clear in this period
  uint64_t refaults;    // how often one of those was faulted back in during this period
};

class Statistics {
 public:
  // Call this in each process. Once a process has warned, its forked children do not warn again.
  void start(const Settings& settings, Time time);
  void noteFault(Time cost, bool wasSealed);

  bool isPeriodOver(Time time) const;
  // Returns a warning the first time that the program has spent most of a period waiting for sealed pages.
  Text endPeriod(Time time, const PageCounts& counts);
  Text summary(Time time, const PageCounts& counts) const;

 private:
  uint64_t wantedWindow(const PageCounts& counts) const;
  Text remedyFor(uint64_t pages) const;

  uint32_t window_ = 0;
  Text process_;
  Time started_{};
  Time waited_{};
  uint64_t faults_ = 0;
  uint64_t largestWorkingSet_ = 0;
  uint64_t largestWantedWindow_ = 0;
  uint64_t openedBeforePeriod_ = 0;
  Time periodStarted_{};
  Time waitedForSealed_{};  // in this period
  bool hasWarned_ = false;
};

}  // namespace pxc::shield
