// Pinned memory and raw copies with no engine, which set the benchmark's upper limits.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace pxc::cuda {

// Host memory that is pinned for as long as the pointer lives.
std::shared_ptr<uint8_t> pinnedMemory(uint64_t size);
// Returns a function that copies `size` bytes to the device and from it at the same time.
std::function<void()> copierBothWays(uint64_t size);

}  // namespace pxc::cuda
