#include "apps/pixelcrypt/player/presenter.h"

#include <algorithm>
#include <cmath>

namespace pxc::app {
namespace {

constexpr uint32_t kMarkWidth = 2;
constexpr Screen::Colour kEmptyColour = {0.22F, 0.22F, 0.24F};
constexpr Screen::Colour kFilledColour = {0.2F, 0.6F, 1};
constexpr Screen::Colour kMarkColour = {1, 1, 1};

VkRect2D rectangle(uint32_t x, uint32_t y, Size size) {
  return {{static_cast<int32_t>(x), static_cast<int32_t>(y)}, {size.width, size.height}};
}

}  // namespace

void Presenter::drawGauge(VkRect2D area, double fraction) {
  screen_.fill(kEmptyColour, area);
  area.extent.width = static_cast<uint32_t>(std::lround(area.extent.width * std::clamp(fraction, 0.0, 1.0)));
  screen_.fill(kFilledColour, area);
}

void Presenter::drawBar(Size size, const Controls& controls) {
  const uint32_t top = size.height - kBarHeight;
  drawGauge(rectangle(0, top, {size.width, kBarHeight}), *controls.position);
  for (const double mark : controls.marks) {
    const auto left = static_cast<uint32_t>(std::lround(mark * (size.width - kMarkWidth)));
    screen_.fill(kMarkColour, rectangle(left, top, {kMarkWidth, kBarHeight}));
  }
}

bool Presenter::draw(const Video& video, const Controls& controls) {
  return screen_.show([&](Size size) {
    const auto [width, height] = size;
    const bool hasRoom = height > 4 * kBarHeight && width > 4 * kBarHeight;
    // In a window the bar has a strip of its own. In fullscreen it is drawn over the picture when needed.
    const Size room = {width, hasRoom && !window_.isFullscreen() ? height - kBarHeight : height};

    screen_.blit(video.draw(room.width, room.height, controls.caption), rectangle(0, 0, room));
    if (hasRoom && controls.position) drawBar(size, controls);
    if (hasRoom && controls.volume)
      drawGauge(rectangle(kBarHeight, kBarHeight, {width / 4, kBarHeight}), *controls.volume);
  });
}

}  // namespace pxc::app
