// Which driver a device has, and what would give it a video decoder.
#pragma once

#include "vk/device.h"

namespace pxc::vk {

// Zero if the driver does not say.
VkDriverId driverIdOf(const PhysicalDevice& physical);

// One sentence for a device with no H.264 decoder, with the driver's switch if it has one.
std::string whyNoDecoder(const PhysicalDevice& physical);

}  // namespace pxc::vk
