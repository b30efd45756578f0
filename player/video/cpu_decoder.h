// Decodes any codec with libavcodec. The device still decrypts, but slices and pictures are then in host
// memory.
#pragma once

#include "player/video/track_decoder.h"

namespace pxc::player {

// Throws PXC_ERROR_UNSUPPORTED if FFmpeg lacks the codec.
std::unique_ptr<TrackDecoder> createCpuDecoder(ProtectedInput& input, Backend& backend);

}  // namespace pxc::player
