#include "player/video/gpu_decoder.h"
#include "vk/video/decoder.h"

namespace pxc::player {

std::unique_ptr<h264::Decoder> openH264Decoder(const vk::Device& device, Backend& /*backend*/) {
  return vk::createH264Decoder(device);
}

}  // namespace pxc::player
