#include "apps/pixelcrypt/player/gpu_decoder.h"
#include "vk/video/decoder.h"

namespace pxc::app {

std::unique_ptr<VideoDecoder> openVideoDecoder(const vk::Device& device, Backend& /*backend*/) {
  return vk::createVideoDecoder(device);
}

}  // namespace pxc::app
