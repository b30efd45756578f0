// The Vulkan devices that a process's players share. Separate devices take turns on a GPU, where the queues
// of one run at once.
#pragma once

#include "vk/device.h"

namespace pxc::vk {

// Returns the best device for decoding video with no window. No other result has its main queue or its video
// queue while it lives. The main queue may lack graphics. Throws PXC_ERROR_UNAVAILABLE if there is no device
// at all.
std::unique_ptr<Device> leaseVideoDevice();

}  // namespace pxc::vk
