#include "vk/video/images.h"

namespace pxc::vk {
namespace {

VkImageSubresourceRange layersOf(uint32_t first, uint32_t count) {
  return {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, first, count};
}

}  // namespace

VideoImages::VideoImages(const Device& device, const VideoProfile& profile, const VideoFormat& format,
                         const PictureFormat& pictures, uint32_t count)
    : device_(device),
      pictures_(pictures),
      layersEach_(format.isForReferences() ? profile.layersFor(count) : 1),
      layout_(format.isForReferences() ? VK_IMAGE_LAYOUT_VIDEO_DECODE_DPB_KHR
                                       : VK_IMAGE_LAYOUT_VIDEO_DECODE_DST_KHR) {
  while (images_.size() * layersEach_ < count) images_.push_back(makeImage(profile, format));
}

VideoImages::LayeredImage VideoImages::makeImage(const VideoProfile& profile,
                                                 const VideoFormat& format) const {
  const VkExtent2D step = profile.limits().pictureAccessGranularity;
  VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .pNext = &profile.list(),
      .imageType = VK_IMAGE_TYPE_2D,
      .format = format.format,
      .extent = {static_cast<uint32_t>(roundUp(pictures_.codedSize.width, std::max(step.width, 1U))),
                 static_cast<uint32_t>(roundUp(pictures_.codedSize.height, std::max(step.height, 1U))), 1},
      .mipLevels = 1,
      .arrayLayers = layersEach_,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .tiling = format.tiling,
      .usage = format.usage};
  device_.shareAmongQueues(info);
  LayeredImage made;
  made.image =
      device_.make(device_->vkCreateImage, device_->vkDestroyImage, info, "make the video's pictures");
  made.memory = allocateFor(device_, made.image.get());
  const VkImageViewCreateInfo view{
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = made.image.get(),
      .viewType = layersEach_ > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
      .format = format.format,
      .subresourceRange = layersOf(0, layersEach_)};
  made.view =
      device_.make(device_->vkCreateImageView, device_->vkDestroyImageView, view, "make an image view");
  return made;
}

VkVideoPictureResourceInfoKHR VideoImages::resource(uint32_t picture) const {
  return {.sType = VK_STRUCTURE_TYPE_VIDEO_PICTURE_RESOURCE_INFO_KHR,
          .codedExtent = {pictures_.codedSize.width, pictures_.codedSize.height},
          .baseArrayLayer = picture % layersEach_,
          .imageViewBinding = images_.at(picture / layersEach_).view.get()};
}

void VideoImages::recordFirstLayout(Commands& commands) const {
  for (const LayeredImage& each : images_)
    commands.changeLayout(each.image.get(), VK_IMAGE_LAYOUT_UNDEFINED, layout_, layersOf(0, layersEach_));
}

void VideoImages::recordCopy(Commands& commands, uint32_t picture, Memory planes) const {
  VkImage image = images_.at(picture / layersEach_).image.get();
  const uint32_t layer = picture % layersEach_;
  const std::array regions = {
      VkBufferImageCopy{.bufferOffset = planes.offset,
                        .imageSubresource = {VK_IMAGE_ASPECT_PLANE_0_BIT, 0, layer, 1},
                        .imageExtent = {pictures_.codedSize.width, pictures_.codedSize.height, 1}},
      VkBufferImageCopy{.bufferOffset = planes.offset + pictures_.lumaBytes(),
                        .imageSubresource = {VK_IMAGE_ASPECT_PLANE_1_BIT, 0, layer, 1},
                        .imageExtent = {pictures_.chromaSize().width, pictures_.chromaSize().height, 1}}};
  constexpr VkImageLayout kSource = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  commands.stage("planes");
  commands.changeLayout(image, layout_, kSource, layersOf(layer, 1));
  device_->vkCmdCopyImageToBuffer(commands.handle(), image, kSource, bufferOf(planes), regions.size(),
                                  regions.data());
  commands.changeLayout(image, kSource, layout_, layersOf(layer, 1));
}

}  // namespace pxc::vk
