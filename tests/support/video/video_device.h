// The device for video. PIXELCRYPT_TEST_DECODER chooses its own decoder if unset, the stand-in with
// "stand-in", or the player's decoding on the CPU with "cpu".
#pragma once

#include "api/handles.h"
#include "codec/h264/follower.h"
#include "tests/support/devices.h"
#include "tests/support/video/stand_in_decoder.h"
#include "vk/shared_device.h"
#include "vk/video/decoder.h"

namespace pxc::test {

inline bool testsDecoder(std::string_view wanted) {
  const char* name = secure_getenv("PIXELCRYPT_TEST_DECODER");
  return name != nullptr && name == wanted;
}
inline bool usesStandIn() { return testsDecoder("stand-in"); }
inline bool decodesOnCpu() { return testsDecoder("cpu"); }

// Skips the suite if it needs a video decoder and there is none.
inline std::unique_ptr<vk::Device> openVideoDevice() {
  engine();
  std::unique_ptr<vk::Device> device = vk::leaseVideoDevice();
  if (decodesOnCpu() && device->videoQueue()) skipSuite("the player would use the GPU's video decoder");
  if (!usesStandIn() && !decodesOnCpu() && !device->videoQueue())
    skipSuite("there is no Vulkan video decoder");
  return device;
}

// Returns the program whose `play` decodes H.264. A real decoder gets no permission, so that the CPU cannot
// stand in.
inline std::string h264Player() {
  openVideoDevice();
  if (usesStandIn()) return "stand-in-player";
  return decodesOnCpu() || !onDiscreteGpu() ? "pixelcrypt" : "env -u PIXELCRYPT_ALLOW_UNPROTECTED pixelcrypt";
}

struct VideoDevice {
  Backend& backend() const { return *videoEngine->engine->backend; }
  std::unique_ptr<VideoDecoder> openDecoder(const NalCodec& codec = h264::kCodec) const {
    return usesStandIn() ? createStandInDecoder(codec, backend()) : vk::createVideoDecoder(codec, *device);
  }

  std::unique_ptr<vk::Device> device = openVideoDevice();
  EngineHandle videoEngine = createEngine(device->handles());
};

}  // namespace pxc::test
