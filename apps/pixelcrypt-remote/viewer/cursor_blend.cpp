#include "apps/pixelcrypt-remote/viewer/cursor_blend.h"

#include "codec/desktop_update.h"
#include "shaders/cursor_blend.h"

namespace pxc::remote {
namespace {

// These match the shader's declarations.
struct BlendPush {
  VkOffset2D corner;
  Size size;
  Size pictureSize;
};
constexpr Size kBlendGroup = {16, 8};

}  // namespace

CursorBlend::CursorBlend(const vk::Device& device)
    : device_(device),
      blend_(device, kCursorBlendSpirv, {1, true}),
      shape_(device, uint64_t{4} * kMaxCursorSide * kMaxCursorSide, vk::Placement::Device) {}

void CursorBlend::record(vk::Commands& commands, const pxc_vulkan_desktop& desktop,
                         const pxc_desktop_state& state, const vk::Image& picture) const {
  if (state.cursor_shown == 0) return;
  const BlendPush push{{state.pointer_x - static_cast<int32_t>(state.cursor_hot_x),
                        state.pointer_y - static_cast<int32_t>(state.cursor_hot_y)},
                       {state.cursor_width, state.cursor_height},
                       picture.size()};
  const VkBufferImageCopy region{.imageSubresource = vk::Image::kLayer,
                                 .imageExtent = {push.size.width, push.size.height, 1}};
  device_->vkCmdCopyImageToBuffer(commands.handle(), desktop.cursor, desktop.layout,
                                  vk::bufferOf(shape_.memory()), 1, &region);
  commands.stage("cursor");
  commands.dispatch({blend_,
                     {{shape_.memory(), shape_.size()}},
                     viewOf(&push, sizeof push),
                     vk::groupsFor(push.size, kBlendGroup),
                     picture.view()});
}

}  // namespace pxc::remote
