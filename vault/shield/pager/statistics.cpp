#include "vault/shield/pager/statistics.h"

#include <sys/prctl.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace pxc::shield {
namespace {

constexpr Time kPeriod = std::chrono::seconds(1);
// The pager sees neither a fault's way to it nor the thread's waking, which add half as much again.
constexpr uint64_t kThrashingPercent = 40;

uint64_t millisecondsOf(Time time) { return std::chrono::round<std::chrono::milliseconds>(time).count(); }

// A page that was freed and mapped again has been counted twice.
uint64_t workingSetOf(const PageCounts& counts) { return std::min(counts.workingSet, counts.mapped); }

}  // namespace

void Statistics::start(const Settings& settings, Time time) {
  std::array<char, 16> name{};
  sys(SYS_prctl, PR_GET_NAME, name.data());
  process_ = Text(name.data(), "[", sys(SYS_getpid), "]");
  window_ = settings.window;
  started_ = periodStarted_ = time;
  waited_ = waitedForSealed_ = {};
  faults_ = largestWorkingSet_ = 0;
}

void Statistics::noteFault(Time cost, bool wasSealed) {
  ++faults_;
  waited_ += cost;
  if (wasSealed) waitedForSealed_ += cost;
}

bool Statistics::isPeriodOver(Time time) const { return time - periodStarted_ >= kPeriod; }

Text Statistics::remedyFor(uint64_t workingSet) const {
  if (workingSet <= window_) return Text("they fit in the window, so raise --idle");
  if (workingSet > kMostWindow)
    return Text("no window holds them, and the largest is --window ", kMostWindow);
  return Text("--window ", std::bit_ceil(workingSet), " would hold them, and leave that many in the clear");
}

Text Statistics::endPeriod(Time time, const PageCounts& counts) {
  const uint64_t percent =
      100 * std::exchange(waitedForSealed_, {}) / (time - std::exchange(periodStarted_, time));
  const uint64_t workingSet = workingSetOf(counts);
  largestWorkingSet_ = std::max(largestWorkingSet_, workingSet);
  if (percent < kThrashingPercent || std::exchange(hasWarned_, true)) return {};
  return Text("warning: ", process_, " is thrashing in a window of ", window_, " pages. It used ", workingSet,
              " in the last second; ", remedyFor(workingSet));
}

Text Statistics::summary(Time time, const PageCounts& counts) const {
  const uint64_t workingSet = std::max(largestWorkingSet_, workingSetOf(counts));
  const bool isCramped = workingSet > window_ && counts.opened > workingSet;
  return Text(process_, ": ", faults_, " faults took ", millisecondsOf(waited_), " of ",
              millisecondsOf(time - started_), " ms, with ", counts.opened, " pages opened and ",
              counts.sealed, " sealed. It used up to ", workingSet, " pages in a second",
              isCramped ? Text("; ", remedyFor(workingSet)) : Text());
}

}  // namespace pxc::shield
