#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "base/bytes.h"
#include "vault/engine/engine.h"

namespace pxc::cuda {

// Starts the resident kernel on the first device, and leaves no copy of the master key on the host but the
// caller's. It must be the process's first use of CUDA. Throws PXC_ERROR_UNAVAILABLE if there is no device.
// The kernel wipes its registers and ends if it runs for `watchdogTimeout` while this process is suspended.
std::unique_ptr<VaultEngine> startVault(const VaultKeys& keys, std::chrono::seconds watchdogTimeout);

// For tests: a copy of all the device memory that an engine from startVault has allocated.
Bytes deviceMemoryOf(const VaultEngine& engine);

}  // namespace pxc::cuda
