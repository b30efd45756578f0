// Draws pictures and rectangles in a window, for a program that knows only the public headers. No pixel comes
// to the host.
#pragma once

#include <functional>
#include <map>

#include "apps/common/vulkan_window.h"

namespace pxc::vk {
class Image;
}

namespace pxc::app {

class Surface;

class Screen : public NonCopyable {
 public:
  using Colour = std::array<float, 3>;

  Screen(const VulkanWindow& window, bool wantsVideoDecoder);
  ~Screen() override;

  const pxc_vulkan_device& device() const;
  // Returns why pictures may cross system RAM on their way to the monitor, or "".
  std::string detour() const;
  // Throws if the window is gone. Call it often while nothing is drawn.
  void checkWindow();

  // Presents what `draw` puts on black, given the window's size. Returns false if the caller must try again.
  bool show(const std::function<void(Size)>& draw);
  // These two are for `draw`.
  void blit(const pxc_vulkan_picture& picture, VkRect2D area);
  void fill(const Colour& colour, VkRect2D area);

 private:
  std::unique_ptr<Surface> surface_;
  std::map<Colour, std::unique_ptr<vk::Image>> swatches_;
  VkImage target_ = VK_NULL_HANDLE;
};

}  // namespace pxc::app
