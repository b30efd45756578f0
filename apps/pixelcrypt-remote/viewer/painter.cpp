#include "apps/pixelcrypt-remote/viewer/painter.h"

#include "api/owners.h"
#include "core/desktop.h"
#include "shaders/cursor_blend.h"
#include "vk/picture_reader.h"

namespace pxc::remote {
namespace {

// As the shader has them.
struct BlendPush {
  VkOffset2D corner;
  Size size;
  Size pictureSize;
};
constexpr Size kBlendGroup = {16, 8};

}  // namespace

Painter::Painter(const app::VulkanWindow& window)
    : window_(window),
      surface_(window.createSurface()),
      device_(window.deviceFor(surface_.get(), vk::Video::Unused)),
      commands_(device_),
      blend_(device_, kCursorBlendSpirv, {1, true}),
      shape_(device_, uint64_t{4} * kMaxCursorSide * kMaxCursorSide, vk::Placement::Device),
      swapchain_(device_, surface_.get()) {}

void Painter::recordCursor(const pxc_vulkan_desktop& desktop, const pxc_desktop_state& state) {
  const BlendPush push{{state.pointer_x - static_cast<int32_t>(state.cursor_hot_x),
                        state.pointer_y - static_cast<int32_t>(state.cursor_hot_y)},
                       {state.cursor_width, state.cursor_height},
                       picture_->size()};
  const VkBufferImageCopy region{.imageSubresource = vk::Image::kLayer,
                                 .imageExtent = {push.size.width, push.size.height, 1}};
  device_->vkCmdCopyImageToBuffer(commands_.handle(), desktop.cursor, desktop.layout,
                                  vk::bufferOf(shape_.memory()), 1, &region);
  commands_.stage("cursor");
  commands_.dispatch({blend_,
                      {{shape_.memory(), shape_.size()}},
                      viewOf(&push, sizeof push),
                      vk::groupsFor(push.size, kBlendGroup),
                      picture_->view()});
}

void Painter::take(const pxc_vulkan_desktop& desktop, const pxc_desktop_state& state) {
  commands_.begin();
  vk::recordKeeping(device_, commands_, pictureIn(desktop), picture_);
  if (state.cursor_shown != 0) recordCursor(desktop, state);
  commands_.submitAndWait();
}

bool Painter::draw() {
  if (!picture_) return true;
  return swapchain_.show(commands_, window_.pixelSize(), [&](VkImage target, Size size) {
    vk::recordStretch(device_, commands_, picture_->asPicture(), target, app::fitted(picture_->size(), size));
  });
}

}  // namespace pxc::remote
