// PIXELCRYPT_VK_LIMITS=minimum makes any device look like the least that Vulkan allows, as a phone may be.
#pragma once

#include <volk.h>

namespace pxc::vk {

// Throws PXC_ERROR_ARGUMENT if the variable has another value.
bool limitsAreCapped();
void capToMinimum(VkPhysicalDeviceLimits& limits);

}  // namespace pxc::vk
