#pragma once

#include "codec/cenc/sample_loader.h"
#include "vk/cipher/ciphers.h"

namespace pxc::vk {

std::unique_ptr<SampleLoader> createSampleLoader(const Device& device, Commands& commands, Ciphers& ciphers);

}  // namespace pxc::vk
