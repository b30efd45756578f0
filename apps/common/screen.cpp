#include "apps/common/screen.h"

#include "apps/common/display_path.h"
#include "apps/common/surface.h"
#include "vk/picture_reader.h"

namespace pxc::app {

Screen::Screen(const VulkanWindow& window, bool wantsVideoDecoder)
    : surface_(std::make_unique<Surface>(window, wantsVideoDecoder ? vk::Video::Wanted : vk::Video::Unused)) {
}

Screen::~Screen() = default;

const pxc_vulkan_device& Screen::device() const { return surface_->device().handles(); }

std::string Screen::detour() const { return detourFrom(surface_->device().physical()); }

void Screen::checkWindow() { surface_->checkWindow(); }

bool Screen::show(const std::function<void(Size)>& draw) {
  return surface_->show([&](VkImage target, Size size) {
    target_ = target;
    draw(size);
  });
}

void Screen::blit(const pxc_vulkan_picture& picture, VkRect2D area) {
  if (area.extent.width == 0 || area.extent.height == 0) return;
  surface_->commands().stage("blit");
  vk::recordBlit(surface_->device(), surface_->commands(), picture, target_, area);
}

// Vulkan clears only whole images outside a render pass, so one pixel is stretched instead.
void Screen::fill(const Colour& colour, VkRect2D area) {
  std::unique_ptr<vk::Image>& swatch = swatches_[colour];
  if (!swatch) {
    swatch = std::make_unique<vk::Image>(surface_->device(), Size{1, 1});
    surface_->commands().clear(swatch->handle(), {{colour[0], colour[1], colour[2], 1}});
  }
  blit(swatch->asPicture(), area);
}

}  // namespace pxc::app
