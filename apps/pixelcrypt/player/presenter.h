// Draws the window, on a Vulkan device that it creates and the engine shares. No pixel comes to the host.
#pragma once

#include "apps/common/swapchain.h"
#include "apps/pixelcrypt/player/video.h"
#include "apps/pixelcrypt/player/window.h"

namespace pxc::app {

// Each gauge is filled to a fraction, or is not shown.
struct Controls {
  std::optional<double> position;
  std::optional<double> volume;
  std::vector<double> marks;  // where chapters start on the position bar
  std::string caption;
  bool operator==(const Controls&) const = default;
};

class Presenter : public NonCopyable {
 public:
  Presenter(Window& window, vk::Video video);

  const vk::Device& device() const { return device_; }
  // Returns false if the draw must be retried.
  bool draw(const Video& video, const Controls& controls);
  void checkWindow() { swapchain_.checkWindow(); }

 private:
  void drawGauge(VkImage target, VkRect2D area, double fraction);
  void drawBar(VkImage target, Size size, const Controls& controls);

  Window& window_;
  vk::Handle<VkSurfaceKHR> surface_;
  vk::Device device_;
  vk::Commands commands_;
  vk::Image emptyColour_;
  vk::Image filledColour_;
  vk::Image markColour_;
  Swapchain swapchain_;
};

}  // namespace pxc::app
