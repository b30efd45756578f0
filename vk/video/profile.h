// What a device's H.264 decoder can do.
#pragma once

#include "codec/h264/syntax.h"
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

// The highest profile that the decoder has, which also decodes streams of the lower ones. So a bitstream
// buffer, which belongs to one profile, can be filled before its picture's header is known.
class VideoProfile : public NonCopyable {
 public:
  // Throws PXC_ERROR_UNSUPPORTED if there is none, or none whose pictures can be copied.
  explicit VideoProfile(const PhysicalDevice& physical);

  const VkVideoProfileInfoKHR& info() const { return info_; }
  const VkVideoProfileListInfoKHR& list() const { return list_; }
  const VkVideoCapabilitiesKHR& limits() const { return limits_; }
  StdVideoH264LevelIdc maxLevel() const { return maxLevel_; }
  VkDriverId driver() const { return driver_; }
  const VideoFamily& family() const { return family_; }
  const VideoFormat& referenceFormat() const { return referenceFormat_; }
  // If there is a distinct output format, each picture is written twice: to the DPB, and to an output image.
  const std::optional<VideoFormat>& distinctOutput() const { return distinctOutput_; }
  // Returns the layer count of each image in a DPB with that many slots.
  uint32_t layersFor(uint32_t slotCount) const;
  void checkDecodes(const h264::Sps& sps) const;
  std::string summary() const;

 private:
  h264::Profile profile() const { return static_cast<h264::Profile>(codec_.stdProfileIdc); }
  bool findProfile(VkPhysicalDevice physical);
  std::optional<VideoFormat> listedFormat(VkPhysicalDevice physical, VkImageUsageFlags usage) const;
  void chooseFormats(VkPhysicalDevice physical);

  VulkanSampling sampling_ = vulkanSamplingOf(h264::kSampling);
  std::string deviceName_;
  VkDriverId driver_;
  VideoFamily family_{};
  StdVideoH264LevelIdc maxLevel_{};
  bool separatesReferences_ = false;
  VideoFormat referenceFormat_{};
  std::optional<VideoFormat> distinctOutput_;
  VkVideoDecodeH264ProfileInfoKHR codec_{.sType = VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_PROFILE_INFO_KHR};
  VkVideoProfileInfoKHR info_{VK_STRUCTURE_TYPE_VIDEO_PROFILE_INFO_KHR,
                              &codec_,
                              VK_VIDEO_CODEC_OPERATION_DECODE_H264_BIT_KHR,
                              sampling_.chroma,
                              sampling_.bitDepth,
                              sampling_.bitDepth};
  VkVideoProfileListInfoKHR list_{VK_STRUCTURE_TYPE_VIDEO_PROFILE_LIST_INFO_KHR, nullptr, 1, &info_};
  VkVideoDecodeH264CapabilitiesKHR codecLimits_{.sType =
                                                    VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_CAPABILITIES_KHR};
  VkVideoDecodeCapabilitiesKHR decoding_{VK_STRUCTURE_TYPE_VIDEO_DECODE_CAPABILITIES_KHR, &codecLimits_};
  VkVideoCapabilitiesKHR limits_{VK_STRUCTURE_TYPE_VIDEO_CAPABILITIES_KHR, &decoding_};
};

}  // namespace pxc::vk
