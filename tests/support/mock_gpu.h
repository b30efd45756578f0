// OpenSSL posing as a GPU, with its own memory and worker queues. The threads that otherwise only cuda's
// engines start can then run with no GPU, and under the sanitizers.
#pragma once

#include <atomic>

#include "engine/backend.h"

namespace pxc::test {

// Asynchronous work is deferred until it is waited for, so that a missing wait gives wrong bytes.
std::unique_ptr<Backend> createMockGpuBackend();
// Each submission that ends counts this down. The one that makes it 0 writes its output, and then throws.
inline std::atomic<int> submissionsUntilFailure = 0;

}  // namespace pxc::test
