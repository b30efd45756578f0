#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "base/bytes.h"
#include "vault/engine/engine.h"

namespace pxc::cuda {

enum class GpuUse {
  // The kernel is resident, and has the master key in its registers. It wipes them and ends if it runs for
  // the watchdog's timeout while this process is suspended.
  Exclusive,
  // A kernel runs for each job, and the master key rests in device memory. There is no watchdog.
  Shared,
};

// Starts on the first device, and leaves no copy of the master key on the host but the caller's. It must be
// the process's first use of CUDA. Throws PXC_ERROR_UNAVAILABLE if there is no device.
std::unique_ptr<VaultEngine> startVault(const VaultKeys& keys, GpuUse use,
                                        std::chrono::seconds watchdogTimeout);

// For tests: a copy of all the device memory that an engine from startVault has allocated.
Bytes deviceMemoryOf(const VaultEngine& engine);

}  // namespace pxc::cuda
