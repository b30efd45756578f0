// What paging has cost a process, and whether it is thrashing.
#pragma once

#include "shield/common/settings.h"
#include "shield/common/system_call.h"

namespace pxc::shield {

// What Pages has done since the process began, in pages.
struct PageCounts {
  uint64_t opened;
  uint64_t sealed;
  uint64_t mapped;      // those that it has now, clear or sealed
  uint64_t workingSet;  // the different ones that have been clear since the period began
  uint64_t returns;     // the times in this period that one of those came back
};

class Statistics {
 public:
  // In each process. One that has been warned does not warn again in its forked children.
  void start(const Settings& settings, Time time);
  void noteFault(Time cost, bool wasSealed);

  bool isPeriodOver(Time time) const;
  // Gives a warning the first time that the program has spent most of a period waiting for its own pages.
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
