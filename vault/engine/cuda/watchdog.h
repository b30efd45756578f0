// Tells the resident kernel when its daemon has been suspended for too long.
#pragma once

#include "engine/kernels/dialect.h"

namespace pxc::cuda::vault {

// Times are in nanoseconds.
class Watchdog {
 public:
  PXC_FN Watchdog(uint64_t timeout, uint64_t now) : timeout_(timeout), checkedAt_(now) {}

  PXC_FN bool hasExpired(uint64_t now, uint32_t heartbeat, bool isHeld) {
    // Checks are milliseconds apart. A longer step means that the kernel was paused too, as it does while
    // the machine is suspended, or that the clock was set.
    constexpr uint64_t kMaxStep = 100'000'000;
    const uint64_t step = now - checkedAt_;
    silence_ = heartbeat != heartbeat_ || isHeld ? 0 : silence_ + (step <= kMaxStep ? step : 0);
    checkedAt_ = now;
    heartbeat_ = heartbeat;
    return silence_ > timeout_;
  }

 private:
  uint64_t timeout_;
  uint64_t checkedAt_;
  uint64_t silence_ = 0;
  uint32_t heartbeat_ = 0;
};

}  // namespace pxc::cuda::vault
