#include "vk/tuning.h"

#include <algorithm>

#include "core/cipher.h"

namespace pxc::vk {
namespace {

constexpr uint32_t kNvidia = 0x10de;

}  // namespace

Tuning::Tuning(const PhysicalDevice& device) {
  const VkPhysicalDeviceLimits& limits = device.properties.limits;
  const bool software = device.kind == DeviceKind::Software;
  // AES-128 on an H100, in GB/s for groups of 256 and 512: CTR 440, 567; GCM 224, 264.
  groupSize = software ? 256 : 512;
  while (groupSize > std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]))
    groupSize /= 2;
  // A processor has no banks, and would only spend time filling the copies.
  tableCopies = software ? 1 : 32;
  // Beside the table, XTS has an S-box for each copy, and CBC a block for each invocation.
  const auto sharedSize = [&] {
    return tableCopies * kKiB + std::max<uint64_t>(tableCopies * kKiB / 4, groupSize * kAesBlockSize);
  };
  while (sharedSize() > limits.maxComputeSharedMemorySize) tableCopies /= 2;
  // Enough to keep every multiprocessor busy to the end. With 16,384 the H100 loses a fifth to starting them.
  tasksWanted = software ? 8 : 2048;
  // Within llvmpipe's count of loop iterations, and a display's watchdog.
  largestSerialTask = software ? 8 * kKiB : 256 * kKiB;
  conflictFree = device.properties.vendorID == kNvidia && tableCopies == 32;
}

}  // namespace pxc::vk
