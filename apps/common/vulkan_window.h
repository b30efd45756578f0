// A window that Vulkan draws in.
#pragma once

#include <pixelcrypt/vulkan.h>

#include <array>
#include <string>

#include "apps/common/glfw.h"
#include "base/size.h"

namespace pxc::app {

class VulkanWindow : public NonCopyable {
 public:
  // The window starts hidden. Throws if there is no display.
  VulkanWindow();

  const std::shared_ptr<VkInstance_T>& instance() const { return vulkan_; }
  GLFWwindow* handle() const { return window_.get(); }

  // Shows the window at `size`, scaled down if needed to fit within `share` of the screen's width and height.
  void show(Size size, double share);
  void setTitle(const std::string& title);
  Size pixelSize() const;
  bool isFullscreen() const;
  void toggleFullscreen();

 private:
  // The instance is destroyed last, because closing an X display calls into NVIDIA's driver, which the
  // instance keeps loaded.
  std::shared_ptr<VkInstance_T> vulkan_;
  Glfw library_{"--headless works without one"};
  WindowHandle window_;
  std::string title_;
  std::array<int, 4> windowedRect_{};
};

}  // namespace pxc::app
