#include "vk/video/profile.h"

#include <algorithm>

#include "vk/driver.h"
#include "vk/video/forcing.h"

namespace pxc::vk {
namespace {

constexpr std::array kSamplings = {
    VulkanSampling{kNv12, VK_VIDEO_CHROMA_SUBSAMPLING_420_BIT_KHR, VK_VIDEO_COMPONENT_BIT_DEPTH_8_BIT_KHR,
                   VK_FORMAT_G8_B8R8_2PLANE_420_UNORM, "NV12"},
    VulkanSampling{kP010, VK_VIDEO_CHROMA_SUBSAMPLING_420_BIT_KHR, VK_VIDEO_COMPONENT_BIT_DEPTH_10_BIT_KHR,
                   VK_FORMAT_G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16, "P010"}};

constexpr VkImageUsageFlags kReferenceUses = VK_IMAGE_USAGE_VIDEO_DECODE_DPB_BIT_KHR;
constexpr VkImageUsageFlags kOutputUses =
    VK_IMAGE_USAGE_VIDEO_DECODE_DST_BIT_KHR | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;

// Cb must come before Cr.
bool hasPlanesOf(const VkVideoFormatPropertiesKHR& listed, VkFormat format) {
  const VkComponentSwizzle blue = listed.componentMapping.b;
  return listed.format == format && (blue == VK_COMPONENT_SWIZZLE_IDENTITY || blue == VK_COMPONENT_SWIZZLE_B);
}

}  // namespace

VulkanSampling vulkanSamplingOf(Sampling sampling) {
  const auto* found = std::ranges::find(kSamplings, sampling, &VulkanSampling::sampling);
  if (found == kSamplings.end())
    fail(PXC_ERROR_UNSUPPORTED, "this bit depth and chroma format have no Vulkan format");
  return *found;
}

VideoProfile::VideoProfile(const PhysicalDevice& physical, const VideoFamily& family,
                           VkVideoCodecOperationFlagBitsKHR operation, Sampling sampling)
    : sampling_(vulkanSamplingOf(sampling)),
      deviceName_(physical.properties.deviceName),
      driver_(driverIdOf(physical)),
      family_{family.index, family.codecs, family.reportsStatus && !isForced(Forced::NoStatus),
              family.copies && !isForced(Forced::MainQueueCopy)},
      info_{VK_STRUCTURE_TYPE_VIDEO_PROFILE_INFO_KHR,
            nullptr,
            operation,
            sampling_.chroma,
            sampling_.bitDepth,
            sampling_.bitDepth} {}

bool VideoProfile::query(const PhysicalDevice& physical, const void* codecProfile, void* codecLimits) {
  info_.pNext = codecProfile;
  decoding_.pNext = codecLimits;
  if (vkGetPhysicalDeviceVideoCapabilitiesKHR(physical.handle, &info_, &limits_) != VK_SUCCESS) return false;
  separatesReferences_ = (limits_.flags & VK_VIDEO_CAPABILITY_SEPARATE_REFERENCE_IMAGES_BIT_KHR) != 0 &&
                         !isForced(Forced::Layers);
  chooseFormats(physical.handle);
  return true;
}

// Only the decoder reads a reference-only image, so such an image can have any format.
std::optional<VideoFormat> VideoProfile::listedFormat(VkPhysicalDevice physical,
                                                      VkImageUsageFlags usage) const {
  if (isForced(Forced::Unchecked)) return VideoFormat{sampling_.format, VK_IMAGE_TILING_OPTIMAL, usage};
  const VkPhysicalDeviceVideoFormatInfoKHR wanted{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VIDEO_FORMAT_INFO_KHR,
                                                  &list_, usage};
  const auto query = std::bind_front(vkGetPhysicalDeviceVideoFormatPropertiesKHR, physical, &wanted);
  // A driver that has no format for these uses says so with an error.
  if (uint32_t count = 0; query(&count, nullptr) != VK_SUCCESS) return std::nullopt;
  const auto formats =
      listOf<VkVideoFormatPropertiesKHR>(query, {VK_STRUCTURE_TYPE_VIDEO_FORMAT_PROPERTIES_KHR});
  for (const VkImageTiling tiling : {VK_IMAGE_TILING_OPTIMAL, VK_IMAGE_TILING_LINEAR}) {
    for (const VkVideoFormatPropertiesKHR& listed : formats) {
      if (listed.imageType == VK_IMAGE_TYPE_2D && listed.imageTiling == tiling &&
          (listed.imageUsageFlags & usage) == usage &&
          (usage == kReferenceUses || hasPlanesOf(listed, sampling_.format)))
        return VideoFormat{listed.format, tiling, usage};
    }
  }
  return std::nullopt;
}

void VideoProfile::chooseFormats(VkPhysicalDevice physical) {
  std::optional<VideoFormat> references;
  if ((decoding_.flags & VK_VIDEO_DECODE_CAPABILITY_DPB_AND_OUTPUT_COINCIDE_BIT_KHR) != 0 &&
      !isForced(Forced::Distinct))
    references = listedFormat(physical, kReferenceUses | kOutputUses);
  if (!references && (decoding_.flags & VK_VIDEO_DECODE_CAPABILITY_DPB_AND_OUTPUT_DISTINCT_BIT_KHR) != 0) {
    distinctOutput_ = listedFormat(physical, kOutputUses);
    if (distinctOutput_) references = listedFormat(physical, kReferenceUses);
  }
  if (!references && isForced(Forced::Distinct))
    fail(PXC_ERROR_UNSUPPORTED, "distinct output cannot be forced on {}", deviceName_);
  if (!references)
    fail(PXC_ERROR_UNSUPPORTED, "the video decoder of {} gives no {} picture that can be copied", deviceName_,
         sampling_.name);
  referenceFormat_ = *references;
}

uint32_t VideoProfile::layersFor(uint32_t slotCount) const {
  if (separatesReferences_) return 1;
  // On AMD's UVD, the kernel refuses a DPB that is smaller than the stream's level allows.
  return driver_ == VK_DRIVER_ID_MESA_RADV ? limits_.maxDpbSlots : slotCount;
}

// A level also bounds the rate, which a decoder may miss without harm. So this checks sizes, not the level.
void VideoProfile::checkFits(Size codedSize, uint32_t slotCount) const {
  const auto [width, height] = codedSize;
  const VkExtent2D minExtent = limits_.minCodedExtent;
  const VkExtent2D maxExtent = limits_.maxCodedExtent;
  if (width < minExtent.width || height < minExtent.height || width > maxExtent.width ||
      height > maxExtent.height) {
    fail(PXC_ERROR_UNSUPPORTED,
         "the picture is coded as {}x{}, and the video decoder of {} takes {}x{} to {}x{}", width, height,
         deviceName_, minExtent.width, minExtent.height, maxExtent.width, maxExtent.height);
  }
  if (slotCount > std::min(limits_.maxDpbSlots, limits_.maxActiveReferencePictures + 1)) {
    fail(PXC_ERROR_UNSUPPORTED, "the video decoder of {} cannot keep {} reference pictures", deviceName_,
         slotCount - 1);
  }
}

std::string VideoProfile::describeWay() const {
  return fmt::format("{}x{} ({}, {} output, copied by the {} queue, {})", limits_.maxCodedExtent.width,
                     limits_.maxCodedExtent.height,
                     separatesReferences_ ? "separate reference images" : "references in layers",
                     distinctOutput_ ? "distinct" : "coinciding", family_.copies ? "video" : "main",
                     family_.reportsStatus ? "with status" : "no status");
}

}  // namespace pxc::vk
