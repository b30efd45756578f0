// OpenSSL posing as a card, with memory of its own and siblings. The threads that otherwise only cuda's
// engines start can then run with no GPU, and under the sanitizers.
#pragma once

#include "engine/backend.h"

namespace pxc::test {

// Work that need not be waited for is put off until it is, so that a missing wait gives wrong bytes.
std::unique_ptr<Backend> createMockGpuBackend();

}  // namespace pxc::test
