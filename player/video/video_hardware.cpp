#include "player/video/gpu_decoder.h"
#include "vk/video/decoder.h"

namespace pxc::player {

std::unique_ptr<VideoDecoder> openVideoDecoder(const NalCodec& codec, const vk::Device& device,
                                               Backend& /*backend*/) {
  return vk::createVideoDecoder(codec, device);
}

}  // namespace pxc::player
