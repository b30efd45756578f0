// Draws the desktop and its cursor in the window, on a Vulkan device that it creates and shares with the
// engine. No pixel reaches host memory.
#pragma once

#include "apps/common/swapchain.h"
#include "apps/common/vulkan_window.h"
#include "apps/pixelcrypt-remote/viewer/cursor_blend.h"

namespace pxc::remote {

class Painter : public NonCopyable {
 public:
  explicit Painter(const app::VulkanWindow& window);

  const vk::Device& device() const { return device_; }
  // Keeps a copy to draw from, so that a partly received frame is never shown.
  void take(const pxc_vulkan_desktop& desktop, const pxc_desktop_state& state);
  // Returns false if the caller must try again.
  bool draw();
  void checkWindow() { swapchain_.checkWindow(); }

 private:
  const app::VulkanWindow& window_;
  vk::Handle<VkSurfaceKHR> surface_;
  vk::Device device_;
  vk::Commands commands_;
  CursorBlend cursor_;
  std::unique_ptr<vk::Image> picture_;
  app::Swapchain swapchain_;
};

}  // namespace pxc::remote
