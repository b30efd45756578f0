#pragma once

#include <vector>

#include "core/backend.h"

namespace pxc::cuda {

// Throws PXC_ERROR_UNAVAILABLE, with the reason, if there are none.
std::vector<Candidate> findDevices();
// For tests: the same, using no more shared memory than a smaller card has where the host chooses the kernel.
std::vector<Candidate> findDevicesAsIf(size_t mostSharedMemory);

// For the benchmark: host memory that is pinned for as long as the pointer lives.
std::shared_ptr<uint8_t> pinnedMemory(uint64_t size);
// For the benchmark: each call copies that many bytes to the device and from it, at the same time.
std::function<void()> copierBothWays(uint64_t size);

}  // namespace pxc::cuda
