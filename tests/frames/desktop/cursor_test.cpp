#include <cmath>

#include "apps/pixelcrypt-remote/viewer/cursor_blend.h"
#include "tests/support/thin_client.h"
#include "vk/picture_reader.h"

namespace pxc::test {
namespace {

Surface translucentShape(Size size) {
  Surface shape = reference::noise(size, 5);
  for (size_t i = 0; i < shape.pixels.size(); ++i) {
    const auto alpha = static_cast<uint32_t>(i % 256);
    uint32_t premultiplied = alpha << 24;
    for (const int shift : {0, 8, 16})
      premultiplied |= (shape.pixels[i] >> shift & 255) * alpha / 255 << shift;
    shape.pixels[i] = premultiplied;
  }
  return shape;
}

Surface blendedOnHost(Surface desktop, Surface shape, int left, int top) {
  for (uint32_t y = 0; y < desktop.size.height; ++y) {
    for (uint32_t x = 0; x < desktop.size.width; ++x) {
      if (x - left >= shape.size.width || y - top >= shape.size.height) continue;
      const uint32_t over = shape.at(x - left, y - top);
      const uint32_t under = std::exchange(desktop.at(x, y), 0);
      for (const int shift : {0, 8, 16}) {
        const long shown = std::lround((under >> shift & 255) * (255 - (over >> 24)) / 255.0);
        desktop.at(x, y) |= ((over >> shift & 255) + static_cast<uint32_t>(shown)) << shift;
      }
    }
  }
  return desktop;
}

}  // namespace

TEST_CASE("the viewer blends the cursor in, and clips it at each edge" *
          doctest::test_suite("frames/desktop/cursor")) {
  ThinClient client(PXC_DESKTOP_LOSSLESS);
  const Surface desktop = reference::noise({100, 60}, 1);
  const Surface shape = translucentShape({21, 27});
  client.send(desktop);
  const pxc_pixels pixels = shape.described();
  checkStatus(pxc_desktop_sender_set_cursor(client.sender.handle(), &pixels, 7, 9));

  const pxc_vulkan_device handles = query(pxc_engine_get_vulkan, engine());
  const vk::Device device(handles);
  vk::Commands commands(device);
  const remote::CursorBlend blend(device);
  std::unique_ptr<vk::Image> picture;
  for (const auto& [x, y] : {std::pair{50, 30}, {0, 0}, {99, 59}, {2, 58}, {500, 500}}) {
    checkStatus(pxc_desktop_sender_move_pointer(client.sender.handle(), x, y));
    client.deliver();
    commands.begin();
    vk::recordImageCopy(device, commands, pictureIn(client.receiver.images()), picture);
    blend.record(commands, client.receiver.images(), client.receiver.state, *picture);
    commands.submitAndWait();

    const Bytes shown = vk::PictureReader(handles).read(picture->asPicture(), desktop.size);
    // Vulkan lets a store round either way.
    CHECK(std::ranges::equal(shown, blendedOnHost(desktop, shape, x - 7, y - 9).rgb(),
                             [](int found, int wanted) { return std::abs(found - wanted) <= 1; }));
  }
}

}  // namespace pxc::test
