// OpenSSL posing as a GPU, with its own memory and worker queues. The threads that otherwise only cuda's
// engines start can then run with no GPU, and under the sanitizers.
#pragma once

#include "engine/backend.h"

namespace pxc::test {

// Asynchronous work is deferred until it is waited for, so that a missing wait gives wrong bytes.
std::unique_ptr<Backend> createMockGpuBackend();

}  // namespace pxc::test
