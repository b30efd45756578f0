#pragma once

#include "codec/h264/syntax.h"
#include "vk/video/profile.h"

namespace pxc::vk {

// The highest H.264 profile that the decoder has, which also decodes streams of the lower ones. So a
// bitstream buffer, which belongs to one profile, can be filled before its picture's header is known.
class H264Profile : public VideoProfile {
 public:
  H264Profile(const PhysicalDevice& physical, const VideoFamily& family);

  StdVideoH264LevelIdc maxLevel() const { return maxLevel_; }
  void checkDecodes(const h264::Sps& sps) const;
  std::string summary() const;

 private:
  h264::Profile profile() const { return static_cast<h264::Profile>(codec_.stdProfileIdc); }

  StdVideoH264LevelIdc maxLevel_{};
  VkVideoDecodeH264ProfileInfoKHR codec_{.sType = VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_PROFILE_INFO_KHR};
  VkVideoDecodeH264CapabilitiesKHR codecLimits_{.sType =
                                                    VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_CAPABILITIES_KHR};
};

}  // namespace pxc::vk
