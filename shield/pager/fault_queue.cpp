#include "shield/pager/fault_queue.h"

namespace pxc::shield {
namespace {

constexpr uint32_t kRepeatsForTimeSlice = 8;
// The time slice doubles while the thread makes no progress, since a busy machine may be slow to schedule it.
constexpr Time kMinTimeSlice = std::chrono::microseconds(100);
constexpr uint32_t kMaxDoublings = 4;

}  // namespace

uint32_t FaultQueue::repeatsWith(const Fault& fault) {
  History& history = histories_[fault.thread % histories_.size()];
  if (history.thread != fault.thread) history = {fault.thread};
  uintptr_t* known = std::ranges::find(history.pages, fault.page);
  history.repeats = known != history.pages.end() ? history.repeats + 1 : 0;
  if (known == history.pages.end()) *--known = fault.page;
  std::rotate(history.pages.begin(), known, known + 1);
  return history.repeats;
}

std::optional<Fault> FaultQueue::take(Time time) {
  const bool isExclusive = time < favouredUntil_;
  Fault* next = isExclusive ? std::ranges::find(waiting_, favoured_, &Fault::thread) : waiting_.begin();
  if (next == waiting_.end()) return std::nullopt;
  const Fault fault = *next;
  waiting_.erase(next, next + 1);

  const uint32_t repeats = repeatsWith(fault);
  if (!isExclusive && !waiting_.empty() && repeats != 0 && repeats % kRepeatsForTimeSlice == 0) {
    favoured_ = fault.thread;
    favouredUntil_ =
        time + kMinTimeSlice * (1 << std::min(repeats / kRepeatsForTimeSlice - 1, kMaxDoublings));
  }
  return fault;
}

}  // namespace pxc::shield
