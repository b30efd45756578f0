#pragma once

#include "codec/h264/decoder.h"

namespace pxc::test {

// libavcodec in the place of a GPU's video decoder, so that all around it can be tested on a software GPU. It
// keeps its own references, so it does not test ours.
std::unique_ptr<h264::Decoder> createStandInDecoder(Backend& backend);

}  // namespace pxc::test
