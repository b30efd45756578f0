// A window's Vulkan surface, with a device that presents to it and its swapchain.
#pragma once

#include "apps/common/swapchain.h"
#include "apps/common/vulkan_window.h"

namespace pxc::app {

class Surface : public NonCopyable {
 public:
  // Opens the best device that can present to the window.
  Surface(const VulkanWindow& window, vk::Video video);

  const vk::Device& device() const { return device_; }
  vk::Commands& commands() { return commands_; }
  // These two are Swapchain's.
  bool show(const std::function<void(VkImage, Size)>& draw) {
    return swapchain_.show(commands_, window_.pixelSize(), draw);
  }
  void checkWindow() { swapchain_.checkWindow(); }

 private:
  const VulkanWindow& window_;
  vk::Handle<VkSurfaceKHR> surface_;
  vk::Device device_;
  vk::Commands commands_;
  Swapchain swapchain_;
};

}  // namespace pxc::app
