#include "vk/minimum_limits.h"

#include <cstdlib>

#include "base/bytes.h"
#include "base/error.h"

namespace pxc::vk {

bool limitsAreCapped() {
  const char* setting = secure_getenv("PIXELCRYPT_VK_LIMITS");
  if (setting == nullptr || *setting == 0) return false;
  if (std::string_view(setting) != "minimum")
    fail(PXC_ERROR_ARGUMENT, "PIXELCRYPT_VK_LIMITS must be \"minimum\", or not be set");
  return true;
}

// From the table of required limits in Vulkan 1.1. The count of storage buffers is left alone: the shaders
// bind more than its minimum.
void capToMinimum(VkPhysicalDeviceLimits& limits) {
  limits.maxComputeSharedMemorySize = 16 * kKiB;
  limits.maxComputeWorkGroupInvocations = 128;
  limits.maxComputeWorkGroupSize[0] = 128;
  limits.maxComputeWorkGroupSize[1] = 128;
  limits.maxComputeWorkGroupSize[2] = 64;
  limits.maxStorageBufferRange = 128 * kMiB;
  limits.maxImageDimension2D = 4096;
}

}  // namespace pxc::vk
