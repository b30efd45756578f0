#pragma once

#include "codec/video_decoder.h"
#include "vk/device.h"

namespace pxc::vk {

// Throws PXC_ERROR_UNSUPPORTED, in one sentence with any remedy, unless the device has a video queue whose
// pictures can be used. The device must outlive it.
std::unique_ptr<VideoDecoder> createVideoDecoder(const Device& device);

}  // namespace pxc::vk
