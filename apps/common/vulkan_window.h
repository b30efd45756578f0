// A window that Vulkan draws in.
#pragma once

#include "apps/common/glfw.h"
#include "codec/picture.h"
#include "vk/device.h"

namespace pxc::app {

class VulkanWindow : public NonCopyable {
 public:
  // The window starts hidden. Throws if there is no display.
  VulkanWindow();

  vk::Handle<VkSurfaceKHR> createSurface() const;
  // Returns the best device that can present to the surface.
  vk::Device deviceFor(VkSurfaceKHR surface, vk::Video video) const;

  // Shows the window at `size`, scaled down if needed to fit within `share` of the screen's width and height.
  void show(Size size, double share);
  void setTitle(const std::string& title);
  Size pixelSize() const;

 protected:
  GLFWwindow* handle() const { return window_.get(); }

 private:
  // The instance is destroyed last, because closing an X display calls into NVIDIA's driver, which the
  // instance keeps loaded.
  vk::Instance vulkan_;
  Glfw library_{"--headless works without one"};
  WindowHandle window_;
  std::string title_;
};

}  // namespace pxc::app
