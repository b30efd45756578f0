// Linked in place of player/video_hardware.cpp, it makes a player for the tests alone that decodes on the
// processor.
#include "apps/pixelcrypt/player/gpu_decoder.h"
#include "tests/support/video/stand_in_decoder.h"

std::unique_ptr<pxc::h264::Decoder> pxc::app::openH264Decoder(const vk::Device& /*device*/,
                                                              Backend& backend) {
  return test::createStandInDecoder(backend);
}
