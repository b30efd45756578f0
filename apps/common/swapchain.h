// The window's swapchain, which is recreated whenever the window's size changes.
#pragma once

#include <chrono>

#include "vk/commands.h"

namespace pxc::app {

class Swapchain : public NonCopyable {
 public:
  Swapchain(const vk::Device& device, VkSurfaceKHR surface);
  ~Swapchain() override;

  // Records `draw` on a black image in the general layout, and presents it. Returns false if the caller must
  // try again.
  bool show(vk::Commands& commands, Size windowSize, const std::function<void(VkImage, Size)>& draw);
  // Throws if the window is gone, which no event reports. Call it often while nothing is drawn.
  void checkWindow();

 private:
  struct Target {
    VkImage image;
    uint32_t index;
  };

  // Returns nothing if no image is available right now.
  std::optional<Target> acquire(Size windowSize);
  // Drawing to the target must be finished. Returns false if the picture has to be drawn again.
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
  std::chrono::steady_clock::time_point nextCheck_;
};

}  // namespace pxc::app
