#include "apps/pixelcrypt/player/presenter.h"

#include <algorithm>
#include <cmath>

#include "vk/display/scaler.h"
#include "vk/picture_reader.h"

namespace pxc::app {
namespace {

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
      swapchain_(device_, surface_.get()) {
  commands_.begin();
  commands_.clear(emptyColour_.handle(), {{0.22F, 0.22F, 0.24F, 1}});
  commands_.clear(filledColour_.handle(), {{0.2F, 0.6F, 1, 1}});
  commands_.submitAndWait();
}

void Presenter::take(const pxc_vulkan_picture& picture, Size shownSize) {
  shownSize_ = shownSize;
  commands_.begin();
  vk::recordImageCopy(device_, commands_, picture, picture_);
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

bool Presenter::draw(const Gauges& gauges) {
  return swapchain_.show(commands_, window_.pixelSize(), [&](VkImage target, Size size) {
    const auto [width, height] = size;
    const bool hasRoom = height > 4 * kBarHeight && width > 4 * kBarHeight;
    // In a window the bar has a strip of its own. In fullscreen it is drawn over the picture when needed.
    const Size room = {width, hasRoom && !window_.isFullscreen() ? height - kBarHeight : height};

    if (picture_)
      vk::recordBlit(device_, commands_, picture_->asPicture(), target, vk::fitted(shownSize_, room));
    if (hasRoom && gauges.position)
      drawGauge(target, rectangle(0, height - kBarHeight, {width, kBarHeight}), *gauges.position);
    if (hasRoom && gauges.volume)
      drawGauge(target, rectangle(kBarHeight, kBarHeight, {width / 4, kBarHeight}), *gauges.volume);
  });
}

}  // namespace pxc::app
