// The device for H.264, with its own decoder, or with the stand-in if PIXELCRYPT_TEST_DECODER says
// "stand-in".
#pragma once

#include "api/handles.h"
#include "tests/support/devices.h"
#include "tests/video/stand_in_decoder.h"
#include "vk/video_decoder.h"

namespace pxc::test {

inline bool usesStandIn() {
  const char* name = secure_getenv("PIXELCRYPT_TEST_DECODER");
  return name != nullptr && std::string_view(name) == "stand-in";
}

// Skips the suite if it needs a video decoder and there is none.
inline std::unique_ptr<vk::Device> openVideoDevice() {
  engine();
  std::unique_ptr<vk::Device> device = vk::Device::forVideo();
  if (!usesStandIn() && !device->videoQueue()) skipSuite("there is no Vulkan video decoder");
  return device;
}

// The program whose `play` decodes H.264.
inline std::string h264Player() {
  openVideoDevice();
  return usesStandIn() ? "stand-in-player" : "pixelcrypt";
}

struct VideoDevice {
  Backend& backend() const { return *videoEngine->engine->backend; }
  std::unique_ptr<VideoDecoder> openDecoder() const {
    return usesStandIn() ? createStandInDecoder(backend()) : vk::createVideoDecoder(*device);
  }

  std::unique_ptr<vk::Device> device = openVideoDevice();
  EngineHandle videoEngine = createEngine(device->handles());
};

}  // namespace pxc::test
