// The window's images. They are made again whenever the window's size changes.
#pragma once

#include <chrono>

#include "vk/commands.h"

namespace pxc::app {

class Swapchain : public NonCopyable {
 public:
  Swapchain(const vk::Device& device, VkSurfaceKHR surface);
  ~Swapchain() override;

  // Records `draw` on a black image in the general layout, and shows that. False if it has to be tried again.
  bool show(vk::Commands& commands, Size windowSize, const std::function<void(VkImage, Size)>& draw);
  // Throws if the window is gone, which no event tells. Call it often while nothing is drawn.
  void checkWindow();

 private:
  struct Target {
    VkImage image;
    uint32_t index;
  };

  // Nothing if the window cannot take an image just now.
  std::optional<Target> acquire(Size windowSize);
  // Its drawing must be finished. False if it has to be drawn again.
  bool present(const Target& target);
  void create(Size windowSize);
  VkSurfaceCapabilitiesKHR capabilities() const;

  const vk::Device& device_;
  VkSurfaceKHR surface_;
  vk::Handle<VkSemaphore> ready_;
  vk::Handle<VkSwapchainKHR> swapchain_;
  std::vector<VkImage> images_;
  Size size_;
  std::optional<Size> madeFor_;
  std::chrono::steady_clock::time_point nextLook_;
};

}  // namespace pxc::app
