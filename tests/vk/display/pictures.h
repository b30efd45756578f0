// RGB pictures, on the host and on the device under test.
#pragma once

#include "api/handles.h"
#include "engine/runner.h"
#include "tests/support/devices.h"
#include "vk/display/compositor.h"
#include "vk/picture_reader.h"
#include "vk/video/colour.h"

namespace pxc::test {

struct RgbPicture {
  Size size;
  Bytes rgb;

  static RgbPicture noise(Size size) {
    return {size, randomBytes(size_t{3} * size.width * size.height, size.width)};
  }
  uint8_t at(uint32_t x, uint32_t y, uint32_t channel) const {
    return rgb.at(3 * (size_t{y} * size.width + x) + channel);
  }
};

inline void give(vk::Compositor& compositor, const RgbPicture& picture, Size shownSize) {
  const vk::Device& device = compositor.device();
  const size_t count = picture.rgb.size() / 3;
  const vk::DeviceBuffer pixels(device, 4 * count, vk::Placement::Host);
  std::ranges::fill(pixels.mapped(), 255);
  for (size_t i = 0; i < count; ++i) std::copy_n(&picture.rgb[3 * i], 3, &pixels.mapped()[4 * i]);
  const vk::Image image(device, picture.size);
  vk::Commands commands(device);
  commands.begin();
  vk::recordUpload(device, commands, pixels, image);
  commands.submitAndWait();
  compositor.take(image.asPicture(), shownSize);
}

inline RgbPicture drawn(vk::Compositor& compositor, Size size) {
  return {size,
          vk::PictureReader(compositor.device().handles()).read(compositor.draw(size).asPicture(), size)};
}

struct Colouring {
  Backend& backend = *engine()->engine->backend;
  pxc_vulkan_device vulkan = query(pxc_engine_get_vulkan, engine());
  vk::VideoColour colour{vulkan};
  vk::PictureReader reader{vulkan};

  Planes uploaded(ByteView bytes, const PictureFormat& format, const Appearance& appearance = {}) {
    REQUIRE(bytes.size() == format.totalBytes());
    Planes planes{backend.allocate(bytes.size()), format, appearance};
    copyMemory(backend, planes.buffer->memory(), Memory::host(bytes.data()), bytes.size());
    return planes;
  }
  Bytes shown(const Planes& planes) {
    return reader.read(colour.convert(planes), planes.picture().uprightSize());
  }
};

}  // namespace pxc::test
