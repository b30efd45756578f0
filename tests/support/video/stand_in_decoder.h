#pragma once

#include "codec/nal_codec.h"
#include "codec/video_decoder.h"

namespace pxc::test {

// libavcodec in the place of a GPU's video decoder, so that all around it can be tested on a software GPU. It
// keeps its own references, so it does not test ours.
std::unique_ptr<VideoDecoder> createStandInDecoder(const NalCodec& codec, Backend& backend);

}  // namespace pxc::test
