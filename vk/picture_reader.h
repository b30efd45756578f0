// Reads a receiver's picture back to the host, for dumps and tests. Playback never does this.
#pragma once

#include "vk/commands.h"

namespace pxc::vk {

// Scales a whole picture onto a rectangle of another image. It needs a graphics queue.
void recordBlit(const Device& device, Commands& commands, const pxc_vulkan_picture& picture, VkImage target,
                VkRect2D area);

// Copies a picture to an image of the caller's, which is replaced if it has another size.
void recordImageCopy(const Device& device, Commands& commands, const pxc_vulkan_picture& picture,
                     std::unique_ptr<Image>& kept);

// Fills a whole image from a buffer that has no gaps between its rows.
void recordUpload(const Device& device, Commands& commands, const DeviceBuffer& pixels, const Image& image);

class PictureReader : public NonCopyable {
 public:
  explicit PictureReader(const pxc_vulkan_device& device);

  // Returns the picture scaled to `size`, with three bytes a pixel.
  Bytes read(const pxc_vulkan_picture& picture, Size size);

 private:
  Device device_;
  Commands commands_;
  GrowingBuffer pixels_;
  std::unique_ptr<Image> scaled_;
};

}  // namespace pxc::vk
