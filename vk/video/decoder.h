#pragma once

#include "codec/h264/decoder.h"
#include "vk/device.h"

namespace pxc::vk {

// Throws PXC_ERROR_UNSUPPORTED, in one sentence with any remedy, unless the device has a video queue whose
// pictures can be used. The device must outlive the decoder.
std::unique_ptr<h264::Decoder> createH264Decoder(const Device& device);

}  // namespace pxc::vk
