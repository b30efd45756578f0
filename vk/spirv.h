// What a compiled shader asks of a device. Drivers do not check this, and know nothing of capped limits.
#pragma once

#include "vk/device.h"

namespace pxc::vk {

struct ShaderNeeds {
  std::array<uint32_t, 3> groupSize{};
  uint64_t sharedBytes = 0;
  std::vector<uint32_t> optionalCapabilities;  // by SPIR-V's numbers; 11 is 64-bit integers
};

// This handles only the project's own shaders, with specialisation constants numbered from 0.
ShaderNeeds needsOf(std::span<const uint32_t> spirv, const std::vector<uint32_t>& constants);

// Throws PXC_ERROR_LIMIT. No optional capability is allowed, since a device is opened with no features.
void checkFits(const ShaderNeeds& needs, const VkPhysicalDeviceLimits& limits);

}  // namespace pxc::vk
