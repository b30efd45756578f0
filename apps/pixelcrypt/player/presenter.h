// Draws the window, on a Vulkan device that it creates and the engine shares. No pixel comes to the host.
#pragma once

#include "apps/common/swapchain.h"
#include "apps/pixelcrypt/player/window.h"

namespace pxc::app {

// Each gauge is filled to a fraction, or is not shown.
struct Gauges {
  std::optional<double> position;
  std::optional<double> volume;
  bool operator==(const Gauges&) const = default;
};

class Presenter : public NonCopyable {
 public:
  Presenter(Window& window, vk::Video video);

  const vk::Device& device() const { return device_; }
  // Keeps a copy to draw from, so that the next picture can be decoded ahead of its time.
  void take(const pxc_vulkan_picture& picture, Size shownSize);
  void forget() { picture_.reset(); }
  // Returns false if the draw must be retried.
  bool draw(const Gauges& gauges);
  void checkWindow() { swapchain_.checkWindow(); }

 private:
  void drawGauge(VkImage target, VkRect2D area, double fraction);

  Window& window_;
  vk::Handle<VkSurfaceKHR> surface_;
  vk::Device device_;
  vk::Commands commands_;
  vk::Image emptyColour_;
  vk::Image filledColour_;
  std::unique_ptr<vk::Image> picture_;
  Size shownSize_;
  Swapchain swapchain_;
};

}  // namespace pxc::app
