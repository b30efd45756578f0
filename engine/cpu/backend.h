// The cpu backend: OpenSSL behind the backend interface. Keys and their schedules are in host memory.
#pragma once

#include <vector>

#include "engine/backend.h"

namespace pxc::cpu {

std::unique_ptr<Backend> createBackend();
std::vector<Candidate> findDevices();

}  // namespace pxc::cpu
