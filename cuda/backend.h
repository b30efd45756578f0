#pragma once

#include <vector>

#include "core/backend.h"

namespace pxc::cuda {

// Throws PXC_ERROR_UNAVAILABLE, with the reason, if there are none.
std::vector<Candidate> findDevices();

}  // namespace pxc::cuda
