// A window that Vulkan draws in.
#pragma once

#include "apps/common/glfw.h"
#include "codec/picture.h"
#include "vk/device.h"

namespace pxc::app {

// As large as fits, in the middle.
VkRect2D fitted(Size picture, Size room);

class VulkanWindow : public NonCopyable {
 public:
  // It starts hidden. Throws if there is no display.
  VulkanWindow();

  vk::Handle<VkSurfaceKHR> createSurface() const;
  // The best that can draw on it.
  vk::Device deviceFor(VkSurfaceKHR surface, vk::Video video) const;

  // At that size, or as near as that share of the screen's sides allows.
  void show(Size size, double share);
  void setTitle(const std::string& title);
  Size pixelSize() const;

 protected:
  GLFWwindow* handle() const { return window_.get(); }

 private:
  // It goes last, because closing an X display calls into NVIDIA's driver, which the instance keeps loaded.
  vk::Instance vulkan_;
  Glfw library_{"--headless works without one"};
  WindowHandle window_;
  std::string title_;
};

}  // namespace pxc::app
