#include "shield/pager/statistics.h"

#include <sys/prctl.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace pxc::shield {
namespace {

constexpr Time kPeriod = std::chrono::seconds(1);
// The pager cannot time a fault's delivery or the thread's wake-up, which together add about 50%.
constexpr uint64_t kThrashingPercent = 30;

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
  faults_ = largestWorkingSet_ = largestWantedWindow_ = openedBeforePeriod_ = 0;
}

void Statistics::noteFault(Time cost, bool wasSealed) {
  ++faults_;
  waited_ += cost;
  if (wasSealed) waitedForSealed_ += cost;
}

bool Statistics::isPeriodOver(Time time) const { return time - periodStarted_ >= kPeriod; }

// A thrashing program reaches only some of its pages in a period. The fraction of its faults that hit pages
// already counted estimates the fraction of its pages that it reached.
uint64_t Statistics::wantedWindow(const PageCounts& counts) const {
  const uint64_t faults = counts.workingSet + counts.refaults;
  const bool isMostlyGrowing = 2 * (counts.opened - openedBeforePeriod_) < faults;
  if (isMostlyGrowing) return workingSetOf(counts);
  return std::min(counts.mapped, counts.workingSet * faults / std::max<uint64_t>(counts.refaults, 1));
}

Text Statistics::remedyFor(uint64_t pages) const {
  if (pages <= window_) return Text("its pages fit in the window, so raise --idle");
  if (pages > kMaxWindow)
    return Text("no window holds all that it uses, and the largest is --window ", kMaxWindow);
  return Text("--window ", std::bit_ceil(pages),
              " would hold all that it uses, and leave that many in the clear");
}

Text Statistics::endPeriod(Time time, const PageCounts& counts) {
  const uint64_t percent =
      100 * std::exchange(waitedForSealed_, {}) / (time - std::exchange(periodStarted_, time));
  const uint64_t workingSet = workingSetOf(counts);
  const uint64_t wanted = wantedWindow(counts);
  largestWorkingSet_ = std::max(largestWorkingSet_, workingSet);
  largestWantedWindow_ = std::max(largestWantedWindow_, wanted);
  openedBeforePeriod_ = counts.opened;
  if (percent < kThrashingPercent || std::exchange(hasWarned_, true)) return {};
  return Text("warning: ", process_, " is thrashing in a window of ", window_, " pages. It used ", workingSet,
              " in the last second; ", remedyFor(wanted));
}

Text Statistics::summary(Time time, const PageCounts& counts) const {
  const uint64_t workingSet = std::max(largestWorkingSet_, workingSetOf(counts));
  const uint64_t wanted = std::max(largestWantedWindow_, wantedWindow(counts));
  const bool isWindowTooSmall = wanted > window_ && counts.opened > window_;
  return Text(process_, ": ", faults_, " faults took ", millisecondsOf(waited_), " of ",
              millisecondsOf(time - started_), " ms, with ", counts.opened, " pages opened and ",
              counts.sealed, " sealed. It used up to ", workingSet, " pages in a second",
              isWindowTooSmall ? Text("; ", remedyFor(wanted)) : Text());
}

}  // namespace pxc::shield
