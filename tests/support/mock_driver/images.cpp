// Video images. Each layer holds only a layout and a fingerprint, and the handle is that of a plain llvmpipe
// image.
#include "tests/support/mock_driver/fingerprint.h"
#include "tests/support/mock_driver/layer.h"

namespace pxc::test::mock {
namespace {

constexpr VkImageUsageFlags kVideoUses =
    VK_IMAGE_USAGE_VIDEO_DECODE_DPB_BIT_KHR | VK_IMAGE_USAGE_VIDEO_DECODE_DST_BIT_KHR;

auto& images = *new std::map<VkImage, MockImage>;           // NOLINT(cert-err58-cpp)
auto& views = *new std::map<VkImageView, PictureResource>;  // NOLINT(cert-err58-cpp)

void checkListed(const VkImageCreateInfo& info) {
  const auto isIt = [&](const VkVideoFormatPropertiesKHR& listed) {
    return listed.format == info.format && listed.imageTiling == info.tiling &&
           (info.usage & ~listed.imageUsageFlags) == 0 && (info.flags & ~listed.imageCreateFlags) == 0;
  };
  require(std::ranges::any_of(videoFormatsFor(info.usage, listedProfileIn(info.pNext)), isIt),
          "a video image is of no listed kind");
  require(info.tiling != VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT, "DRM format modifiers are not enabled");
  require(info.extent.width % model().granularity.width == 0 &&
              info.extent.height % model().granularity.height == 0,
          "a video image ends within the decoder's access granularity");
}

VkResult createImage(VkDevice device, const VkImageCreateInfo* info, const VkAllocationCallbacks* host,
                     VkImage* image) {
  const auto create = PXC_NEXT(vkCreateImage, device);
  if ((info->usage & kVideoUses) == 0) return create(device, info, host, image);
  checkListed(*info);
  VkImageCreateInfo real = *info;
  real.pNext = nullptr;
  real.format = VK_FORMAT_R8G8_UNORM;
  real.usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
  real.sharingMode = VK_SHARING_MODE_EXCLUSIVE;
  const VkResult result = create(device, &real, host, image);
  const auto lock = lockMock();
  if (result == VK_SUCCESS)
    images[*image] = {*info, std::vector<MockPicture>(info->arrayLayers), listedProfileIn(info->pNext)};
  return result;
}

void destroyImage(VkDevice device, VkImage image, const VkAllocationCallbacks* host) {
  const auto lock = lockMock();
  images.erase(image);
  PXC_NEXT(vkDestroyImage, device)(device, image, host);
}

VkResult bindImage(VkDevice device, VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
  const auto lock = lockMock();
  require(!images.contains(image) || flagsOf(memory) == VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
          "a video image is in memory that the host can reach");
  return PXC_NEXT(vkBindImageMemory, device)(device, image, memory, offset);
}

VkResult createView(VkDevice device, const VkImageViewCreateInfo* info, const VkAllocationCallbacks* host,
                    VkImageView* view) {
  const auto lock = lockMock();
  const auto image = images.find(info->image);
  VkImageViewCreateInfo real = *info;
  if (image != images.end()) real.format = VK_FORMAT_R8G8_UNORM;
  const VkResult result = PXC_NEXT(vkCreateImageView, device)(device, &real, host, view);
  if (result == VK_SUCCESS && image != images.end())
    views[*view] = {&image->second, info->subresourceRange.baseArrayLayer};
  return result;
}

// The validation layer asks about the planes of a linear image, and llvmpipe's stand-in has only one.
void getLayout(VkDevice device, VkImage image, const VkImageSubresource* part, VkSubresourceLayout* layout) {
  const auto lock = lockMock();
  VkImageSubresource real = *part;
  if (images.contains(image)) real.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT;
  PXC_NEXT(vkGetImageSubresourceLayout, device)(device, image, &real, layout);
}

void changeLayout(const VkImageMemoryBarrier& barrier) {
  const VkImageSubresourceRange& range = barrier.subresourceRange;
  for (MockPicture& picture :
       std::span(images.at(barrier.image).layers).subspan(range.baseArrayLayer, range.layerCount)) {
    if (barrier.oldLayout == VK_IMAGE_LAYOUT_UNDEFINED) picture = {};
    require(picture.layout == barrier.oldLayout, "a barrier names a layout that its picture is not in");
    picture.layout = barrier.newLayout;
  }
}

void recordBarrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
                   VkDependencyFlags flags, uint32_t memoryCount, const VkMemoryBarrier* memories,
                   uint32_t bufferCount, const VkBufferMemoryBarrier* buffers, uint32_t imageCount,
                   const VkImageMemoryBarrier* barriers) {
  const auto lock = lockMock();
  std::vector<VkImageMemoryBarrier> real;
  for (const VkImageMemoryBarrier& barrier : std::span(barriers, imageCount)) {
    if (images.contains(barrier.image)) {
      defer(commands, [barrier] { changeLayout(barrier); });
    } else {
      real.push_back(barrier);
    }
  }
  PXC_NEXT(vkCmdPipelineBarrier, commands)
  (commands, from, to, flags, memoryCount, memories, bufferCount, buffers, static_cast<uint32_t>(real.size()),
   real.data());
}

void copyPlane(const MockImage& image, VkBuffer buffer, const VkBufferImageCopy& region) {
  const MockPicture& picture = image.layers.at(region.imageSubresource.baseArrayLayer);
  require(image.info.sharingMode == VK_SHARING_MODE_CONCURRENT, "an image is not shared by both queues");
  require(picture.layout == VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, "a picture is copied in the wrong layout");
  require(picture.content.has_value(), "a picture is copied that nothing was decoded into");
  const uint32_t plane = region.imageSubresource.aspectMask == VK_IMAGE_ASPECT_PLANE_1_BIT ? 1 : 0;
  const uint32_t shift = plane + (image.profile.isTenBit ? 1 : 0);
  const uint32_t width = region.imageExtent.width << shift;
  const uint32_t pitch = std::max(width, region.bufferRowLength << shift);
  const std::span<uint8_t> bytes = plaintextIn(buffer, region.bufferOffset);
  for (uint32_t row = 0; row < region.imageExtent.height; ++row) {
    for (uint32_t column = 0; column < width; ++column)
      bytes[size_t{row} * pitch + column] = Fingerprint::sampleOf(*picture.content, plane, column, row);
  }
}

void recordCopy(VkCommandBuffer commands, VkImage image, VkImageLayout layout, VkBuffer buffer,
                uint32_t count, const VkBufferImageCopy* regions) {
  const auto lock = lockMock();
  if (!images.contains(image))
    return PXC_NEXT(vkCmdCopyImageToBuffer, commands)(commands, image, layout, buffer, count, regions);
  require(model().videoQueueCopies || !isForVideoQueue(commands), "this video queue cannot copy");
  require((images.at(image).info.usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) != 0,
          "that image cannot be copied");
  for (const VkBufferImageCopy& region : std::span(regions, count))
    defer(commands, [=] { copyPlane(images.at(image), buffer, region); });
}

}  // namespace

PictureResource resourceOf(const VkVideoPictureResourceInfoKHR& resource) {
  const auto [image, first] = views.at(resource.imageViewBinding);
  require(resource.codedExtent.width <= image->info.extent.width &&
              resource.codedExtent.height <= image->info.extent.height,
          "a picture is larger than its image");
  return {image, first + resource.baseArrayLayer};
}

Replacements imageFunctions() {
  return {PXC_REPLACED(vkCreateImage, createImage),
          PXC_REPLACED(vkDestroyImage, destroyImage),
          PXC_REPLACED(vkBindImageMemory, bindImage),
          PXC_REPLACED(vkCreateImageView, createView),
          PXC_REPLACED(vkCmdPipelineBarrier, recordBarrier),
          PXC_REPLACED(vkCmdCopyImageToBuffer, recordCopy),
          PXC_REPLACED(vkGetImageSubresourceLayout, getLayout)};
}

}  // namespace pxc::test::mock
