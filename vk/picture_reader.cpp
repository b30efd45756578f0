#include "vk/picture_reader.h"

#include <algorithm>

namespace pxc::vk {

void recordBlit(const Device& device, Commands& commands, const pxc_vulkan_picture& picture, VkImage target,
                VkRect2D area) {
  const auto corner = [](VkOffset2D from, uint32_t width, uint32_t height) {
    return VkOffset3D{from.x + static_cast<int32_t>(width), from.y + static_cast<int32_t>(height), 1};
  };
  const VkImageBlit blit{
      Image::kLayer,
      {{}, corner({}, picture.width, picture.height)},
      Image::kLayer,
      {{area.offset.x, area.offset.y, 0}, corner(area.offset, area.extent.width, area.extent.height)}};
  // Filtering would change no pixel of an unscaled picture, and a software device would still pay for it.
  const bool isScaled = area.extent.width != picture.width || area.extent.height != picture.height;
  device->vkCmdBlitImage(commands.handle(), picture.image, picture.layout, target, VK_IMAGE_LAYOUT_GENERAL, 1,
                         &blit, isScaled ? VK_FILTER_LINEAR : VK_FILTER_NEAREST);
}

void recordImageCopy(const Device& device, Commands& commands, const pxc_vulkan_picture& picture,
                     std::unique_ptr<Image>& kept) {
  const Size size = {picture.width, picture.height};
  if (!kept || kept->size() != size) kept = std::make_unique<Image>(device, size);
  commands.changeLayout(kept->handle(), VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  commands.stage("keep");
  const VkImageCopy region{Image::kLayer, {}, Image::kLayer, {}, {size.width, size.height, 1}};
  device->vkCmdCopyImage(commands.handle(), picture.image, picture.layout, kept->handle(),
                         VK_IMAGE_LAYOUT_GENERAL, 1, &region);
}

void recordUpload(const Device& device, Commands& commands, const DeviceBuffer& pixels, const Image& image) {
  commands.changeLayout(image.handle(), VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  commands.stage("upload");
  const VkBufferImageCopy region{.imageSubresource = Image::kLayer,
                                 .imageExtent = {image.size().width, image.size().height, 1}};
  device->vkCmdCopyBufferToImage(commands.handle(), bufferOf(pixels.memory()), image.handle(),
                                 VK_IMAGE_LAYOUT_GENERAL, 1, &region);
}

PictureReader::PictureReader(const pxc_vulkan_device& device)
    : device_(device), commands_(device_), pixels_(device_, Placement::Host) {}

Bytes PictureReader::read(const pxc_vulkan_picture& picture, Size size) {
  const size_t count = size_t{size.width} * size.height;
  const DeviceBuffer& pixels = pixels_.atLeast(4 * count);
  VkImage source = picture.image;
  commands_.begin();
  if (size != Size{picture.width, picture.height}) {
    if (!scaled_ || scaled_->size() != size) scaled_ = std::make_unique<Image>(device_, size);
    source = scaled_->handle();
    commands_.changeLayout(source, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    commands_.stage("scale");
    recordBlit(device_, commands_, picture, source, {{}, {size.width, size.height}});
  }
  commands_.stage("read");
  const VkBufferImageCopy region{.imageSubresource = Image::kLayer,
                                 .imageExtent = {size.width, size.height, 1}};
  device_->vkCmdCopyImageToBuffer(commands_.handle(), source, VK_IMAGE_LAYOUT_GENERAL,
                                  bufferOf(pixels.memory()), 1, &region);
  commands_.submitAndWait();

  Bytes rgb(3 * count);
  for (size_t i = 0; i < count; ++i) std::copy_n(pixels.mapped().data() + 4 * i, 3, rgb.data() + 3 * i);
  return rgb;
}

}  // namespace pxc::vk
