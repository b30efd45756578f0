#pragma once

#include "core/video.h"
#include "vk/ciphers.h"

namespace pxc::vk {

std::unique_ptr<SampleLoader> createSampleLoader(const Device& device, Commands& commands, Ciphers& ciphers);

}  // namespace pxc::vk
