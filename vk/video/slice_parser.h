#pragma once

#include "codec/h264/decoder.h"
#include "codec/h265/decoder.h"
#include "vk/cipher/ciphers.h"

namespace pxc::vk {

std::unique_ptr<h264::SliceParser> createH264SliceParser(const Device& device, Commands& commands,
                                                         Ciphers& ciphers);
std::unique_ptr<h265::SliceParser> createH265SliceParser(const Device& device, Commands& commands,
                                                         Ciphers& ciphers);

}  // namespace pxc::vk
