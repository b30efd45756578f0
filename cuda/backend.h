#pragma once

#include <vector>

#include "engine/backend.h"

namespace pxc::cuda {

// Throws PXC_ERROR_UNAVAILABLE, with the reason, if there is no device.
std::vector<Candidate> findDevices();
// Like findDevices, but the host chooses kernels as for a GPU with that little shared memory. This is for
// tests.
std::vector<Candidate> findDevicesAsIf(size_t maxSharedMemory);

}  // namespace pxc::cuda
