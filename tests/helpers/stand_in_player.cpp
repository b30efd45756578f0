// Linked in place of player/video/video_hardware.cpp, this makes a test player that decodes on the CPU.
#include "player/video/gpu_decoder.h"
#include "tests/support/video/stand_in_decoder.h"

std::unique_ptr<pxc::VideoDecoder> pxc::player::openVideoDecoder(const NalCodec& codec,
                                                                 const vk::Device& /*device*/,
                                                                 Backend& backend) {
  return test::createStandInDecoder(codec, backend);
}
