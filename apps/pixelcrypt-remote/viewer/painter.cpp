#include "apps/pixelcrypt-remote/viewer/painter.h"

#include "api/owners.h"
#include "vk/display/scaler.h"
#include "vk/picture_reader.h"

namespace pxc::remote {

Painter::Painter(const app::VulkanWindow& window)
    : window_(window),
      surface_(window.createSurface()),
      device_(window.deviceFor(surface_.get(), vk::Video::Unused)),
      commands_(device_),
      cursor_(device_),
      swapchain_(device_, surface_.get()) {}

void Painter::take(const pxc_vulkan_desktop& desktop, const pxc_desktop_state& state) {
  commands_.begin();
  vk::recordImageCopy(device_, commands_, pictureIn(desktop), picture_);
  cursor_.record(commands_, desktop, state, *picture_);
  commands_.submitAndWait();
}

bool Painter::draw() {
  if (!picture_) return true;
  return swapchain_.show(commands_, window_.pixelSize(), [&](VkImage target, Size size) {
    vk::recordBlit(device_, commands_, picture_->asPicture(), target, vk::fitted(picture_->size(), size));
  });
}

}  // namespace pxc::remote
