#pragma once

#include "codec/h264/syntax.h"
#include "vk/device.h"

namespace pxc::vk {

// Hands a picture's two parameter sets to the driver.
Handle<VkVideoSessionParametersKHR> makeVideoParameters(const Device& device, VkVideoSessionKHR session,
                                                        const h264::Sps& sps, const h264::Pps& pps,
                                                        StdVideoH264LevelIdc maxLevel);

}  // namespace pxc::vk
