// What a device's video decoder can do in one profile.
#pragma once

#include "codec/nal_codec.h"
#include "vk/device.h"

namespace pxc::vk {

// A kind of image that the driver lists.
struct VideoFormat {
  VkFormat format;
  VkImageTiling tiling;
  VkImageUsageFlags usage;

  bool isForReferences() const { return (usage & VK_IMAGE_USAGE_VIDEO_DECODE_DPB_BIT_KHR) != 0; }
};

// Vulkan's names for a Sampling.
struct VulkanSampling {
  Sampling sampling;
  VkVideoChromaSubsamplingFlagsKHR chroma;
  VkVideoComponentBitDepthFlagsKHR bitDepth;
  VkFormat format;
  const char* name;
};

VulkanSampling vulkanSamplingOf(Sampling sampling);

// Each codec's subclass adds its own structures. Its constructor throws PXC_ERROR_UNSUPPORTED if the device
// lacks the profile, or gives no pictures that can be copied.
class VideoProfile : public NonCopyable {
 public:
  const VkVideoProfileInfoKHR& info() const { return info_; }
  const VkVideoProfileListInfoKHR& list() const { return list_; }
  const VkVideoCapabilitiesKHR& limits() const { return limits_; }
  VkDriverId driver() const { return driver_; }
  const VideoFamily& family() const { return family_; }
  const VideoFormat& referenceFormat() const { return referenceFormat_; }
  // If there is a distinct output format, each picture is written twice: to the DPB, and to an output image.
  const std::optional<VideoFormat>& distinctOutput() const { return distinctOutput_; }
  // Returns the layer count of each image in a DPB with that many slots.
  uint32_t layersFor(uint32_t slotCount) const;
  // Throws PXC_ERROR_UNSUPPORTED if the pictures or the DPB are past the decoder's limits.
  void checkFits(Size codedSize, uint32_t slotCount) const;
  // Describes the largest picture, and the way in which pictures are decoded.
  std::string describeWay() const;

 protected:
  VideoProfile(const PhysicalDevice& physical, const VideoFamily& family,
               VkVideoCodecOperationFlagBitsKHR operation, Sampling sampling);

  // Returns false if the device lacks the profile. The codec's two structures must last as long as this
  // object.
  bool query(const PhysicalDevice& physical, const void* codecProfile, void* codecLimits);
  const std::string& deviceName() const { return deviceName_; }

 private:
  std::optional<VideoFormat> listedFormat(VkPhysicalDevice physical, VkImageUsageFlags usage) const;
  void chooseFormats(VkPhysicalDevice physical);

  VulkanSampling sampling_;
  std::string deviceName_;
  VkDriverId driver_;
  VideoFamily family_;
  bool separatesReferences_ = false;
  VideoFormat referenceFormat_{};
  std::optional<VideoFormat> distinctOutput_;
  VkVideoProfileInfoKHR info_;
  VkVideoProfileListInfoKHR list_{VK_STRUCTURE_TYPE_VIDEO_PROFILE_LIST_INFO_KHR, nullptr, 1, &info_};
  VkVideoDecodeCapabilitiesKHR decoding_{VK_STRUCTURE_TYPE_VIDEO_DECODE_CAPABILITIES_KHR};
  VkVideoCapabilitiesKHR limits_{VK_STRUCTURE_TYPE_VIDEO_CAPABILITIES_KHR, &decoding_};
};

}  // namespace pxc::vk
