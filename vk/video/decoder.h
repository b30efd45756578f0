#pragma once

#include "codec/h264/decoder.h"
#include "codec/h265/decoder.h"
#include "codec/nal_codec.h"
#include "vk/device.h"

namespace pxc::vk {

// Throws PXC_ERROR_UNSUPPORTED, in one sentence with any remedy, unless the device has a video queue for the
// codec whose pictures can be used. The device must outlive the decoder.
std::unique_ptr<VideoDecoder> createVideoDecoder(const NalCodec& codec, const Device& device);
// Returns "decodes ..." with each codec. Throws likewise if the device decodes none.
std::string describeVideoDecoder(const PhysicalDevice& physical);

// These are each codec's own. They throw likewise.
std::unique_ptr<h264::Decoder> createH264Decoder(const Device& device);
std::unique_ptr<h265::Decoder> createH265Decoder(const Device& device);
std::string describeH264Decoder(const PhysicalDevice& physical, const VideoFamily& family);
std::string describeH265Decoder(const PhysicalDevice& physical, const VideoFamily& family);

// Returns the family of the device's video queue. Throws likewise unless it was opened for the codec.
const VideoFamily& videoFamilyFor(const NalCodec& codec, const Device& device);

}  // namespace pxc::vk
