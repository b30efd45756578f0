// H.264 and H.265 through the GPU's video decoder, so that the host has neither its slices nor its pictures.
#pragma once

#include "codec/nal_codec.h"
#include "player/video/track_decoder.h"
#include "vk/device.h"

namespace pxc::player {

// Throws PXC_ERROR_UNSUPPORTED if the device has no decoder for the codec. This is defined in a file of its
// own, so that a test of the player on a software GPU can link a substitute.
std::unique_ptr<VideoDecoder> openVideoDecoder(const NalCodec& codec, const vk::Device& device,
                                               Backend& backend);

// The backend must be on `device`. Throws PXC_ERROR_UNSUPPORTED, here or later, for a stream that it cannot
// decode.
std::unique_ptr<TrackDecoder> createGpuDecoder(ProtectedInput& input, const vk::Device& device,
                                               Backend& backend);

}  // namespace pxc::player
