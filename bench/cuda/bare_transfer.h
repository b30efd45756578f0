// Pinned memory and copies with no engine, which give the benchmark its limits.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace pxc::cuda {

// Host memory that is pinned for as long as the pointer lives.
std::shared_ptr<uint8_t> pinnedMemory(uint64_t size);
// Each call copies that many bytes to the device and from it, at the same time.
std::function<void()> copierBothWays(uint64_t size);

}  // namespace pxc::cuda
