#include "apps/pixelcrypt/player/presenter.h"

#include <algorithm>
#include <cmath>

#include "vk/display/scaler.h"
#include "vk/picture_reader.h"

namespace pxc::app {
namespace {

constexpr uint32_t kMarkWidth = 2;

VkRect2D rectangle(uint32_t x, uint32_t y, Size size) {
  return {{static_cast<int32_t>(x), static_cast<int32_t>(y)}, {size.width, size.height}};
}

}  // namespace

Presenter::Presenter(Window& window, vk::Video video)
    : window_(window),
      surface_(window.createSurface()),
      device_(window.deviceFor(surface_.get(), video)),
      commands_(device_),
      emptyColour_(device_, {1, 1}),
      filledColour_(device_, {1, 1}),
      markColour_(device_, {1, 1}),
      swapchain_(device_, surface_.get()) {
  commands_.begin();
  commands_.clear(emptyColour_.handle(), {{0.22F, 0.22F, 0.24F, 1}});
  commands_.clear(filledColour_.handle(), {{0.2F, 0.6F, 1, 1}});
  commands_.clear(markColour_.handle(), {{1, 1, 1, 1}});
  commands_.submitAndWait();
}

void Presenter::drawGauge(VkImage target, VkRect2D area, double fraction) {
  for (const vk::Image* colour : {&emptyColour_, &filledColour_}) {
    commands_.stage("gauge");
    if (area.extent.width > 0) vk::recordBlit(device_, commands_, colour->asPicture(), target, area);
    area.extent.width =
        static_cast<uint32_t>(std::lround(area.extent.width * std::clamp(fraction, 0.0, 1.0)));
  }
}

void Presenter::drawBar(VkImage target, Size size, const Controls& controls) {
  const uint32_t top = size.height - kBarHeight;
  drawGauge(target, rectangle(0, top, {size.width, kBarHeight}), *controls.position);
  for (const double mark : controls.marks) {
    commands_.stage("mark");
    const auto left = static_cast<uint32_t>(std::lround(mark * (size.width - kMarkWidth)));
    vk::recordBlit(device_, commands_, markColour_.asPicture(), target,
                   rectangle(left, top, {kMarkWidth, kBarHeight}));
  }
}

bool Presenter::draw(const Video& video, const Controls& controls) {
  return swapchain_.show(commands_, window_.pixelSize(), [&](VkImage target, Size size) {
    const auto [width, height] = size;
    const bool hasRoom = height > 4 * kBarHeight && width > 4 * kBarHeight;
    // In a window the bar has a strip of its own. In fullscreen it is drawn over the picture when needed.
    const Size room = {width, hasRoom && !window_.isFullscreen() ? height - kBarHeight : height};

    vk::recordBlit(device_, commands_, video.draw(room.width, room.height, controls.caption), target,
                   rectangle(0, 0, room));
    if (hasRoom && controls.position) drawBar(target, size, controls);
    if (hasRoom && controls.volume)
      drawGauge(target, rectangle(kBarHeight, kBarHeight, {width / 4, kBarHeight}), *controls.volume);
  });
}

}  // namespace pxc::app
