#include "apps/pixelcrypt-remote/viewer/painter.h"

#include "api/owners.h"
#include "vk/display/scaler.h"
#include "vk/picture_reader.h"

namespace pxc::remote {

Painter::Painter(const app::VulkanWindow& window) : surface_(window, vk::Video::Unused), cursor_(device()) {}

void Painter::take(const pxc_vulkan_desktop& desktop, const pxc_desktop_state& state) {
  vk::Commands& commands = surface_.commands();
  commands.begin();
  vk::recordImageCopy(device(), commands, pictureIn(desktop), picture_);
  cursor_.record(commands, desktop, state, *picture_);
  commands.submitAndWait();
}

bool Painter::draw() {
  if (!picture_) return true;
  return surface_.show([&](VkImage target, Size size) {
    vk::recordBlit(device(), surface_.commands(), picture_->asPicture(), target,
                   vk::fitted(picture_->size(), size));
  });
}

}  // namespace pxc::remote
