#pragma once

#include <vector>

#include "engine/backend.h"

namespace pxc::cuda {

// Throws PXC_ERROR_UNAVAILABLE, with the reason, if there are none.
std::vector<Candidate> findDevices();
// For tests: the same, using no more shared memory than a smaller card has where the host chooses the kernel.
std::vector<Candidate> findDevicesAsIf(size_t maxSharedMemory);

}  // namespace pxc::cuda
