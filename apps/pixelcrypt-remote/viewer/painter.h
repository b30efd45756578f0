// Draws the desktop and its cursor in the window, on a Vulkan device that it creates and shares with the
// engine. No pixel reaches host memory.
#pragma once

#include "apps/common/surface.h"
#include "apps/pixelcrypt-remote/viewer/cursor_blend.h"

namespace pxc::remote {

class Painter : public NonCopyable {
 public:
  explicit Painter(const app::VulkanWindow& window);

  const vk::Device& device() const { return surface_.device(); }
  // Keeps a copy to draw from, so that a partly received frame is never shown.
  void take(const pxc_vulkan_desktop& desktop, const pxc_desktop_state& state);
  // Returns false if the caller must try again.
  bool draw();
  void checkWindow() { surface_.checkWindow(); }

 private:
  app::Surface surface_;
  CursorBlend cursor_;
  std::unique_ptr<vk::Image> picture_;
};

}  // namespace pxc::remote
