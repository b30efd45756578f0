// Blends a desktop's cursor over its picture.
#pragma once

#include "pixelcrypt/desktop.h"
#include "vk/commands.h"

namespace pxc::remote {

class CursorBlend {
 public:
  explicit CursorBlend(const vk::Device& device);

  // Records nothing while the cursor is hidden.
  void record(vk::Commands& commands, const pxc_vulkan_desktop& desktop, const pxc_desktop_state& state,
              const vk::Image& picture) const;

 private:
  const vk::Device& device_;
  vk::Pipeline blend_;
  vk::DeviceBuffer shape_;
};

}  // namespace pxc::remote
