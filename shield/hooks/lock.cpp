#include "shield/hooks/lock.h"

#include <csignal>

#include "shield/pager/pager.h"

namespace pxc::shield {
namespace {

enum LockState : uint32_t { kFree, kHeld, kAwaited };
std::atomic<uint32_t> lockState = kFree;

}  // namespace

MappingLock::MappingLock() : mailbox_(pager().mailbox()) {
  const uint64_t all = UINT64_MAX;
  sys(SYS_rt_sigprocmask, SIG_SETMASK, &all, &signalMask_, sizeof all);
  if (uint32_t expected = kFree; lockState.compare_exchange_strong(expected, kHeld)) return;
  while (lockState.exchange(kAwaited) != kFree) sleepWhile(&lockState, kAwaited, std::chrono::hours(1));
}

MappingLock::~MappingLock() {
  if (lockState.exchange(kFree) == kAwaited) wakeOne(&lockState);
  sys(SYS_rt_sigprocmask, SIG_SETMASK, &signalMask_, nullptr, sizeof signalMask_);
}

}  // namespace pxc::shield
