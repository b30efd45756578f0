// Identifies a device's driver, and what would enable its video decoder.
#pragma once

#include "vk/device.h"

namespace pxc::vk {

// Returns zero if the driver reports no id.
VkDriverId driverIdOf(const PhysicalDevice& physical);

// Explains why a device has no decoder for a codec, and names the driver setting that enables it, if there is
// one.
std::string whyNoDecoder(const PhysicalDevice& physical, std::string_view codec);

}  // namespace pxc::vk
