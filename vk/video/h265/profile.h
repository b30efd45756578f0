#pragma once

#include "vk/video/profile.h"

namespace pxc::vk {

// H.265's Main profile for 8 bits, or its Main 10 profile for 10.
class H265Profile : public VideoProfile {
 public:
  H265Profile(const PhysicalDevice& physical, const VideoFamily& family, Sampling sampling);

  StdVideoH265LevelIdc maxLevel() const { return codecLimits_.maxLevelIdc; }

 private:
  VkVideoDecodeH265ProfileInfoKHR codec_{.sType = VK_STRUCTURE_TYPE_VIDEO_DECODE_H265_PROFILE_INFO_KHR};
  VkVideoDecodeH265CapabilitiesKHR codecLimits_{.sType =
                                                    VK_STRUCTURE_TYPE_VIDEO_DECODE_H265_CAPABILITIES_KHR};
};

// An 8-bit stream that names Main 10 also meets Main.
inline StdVideoH265ProfileIdc h265ProfileFor(Sampling sampling) {
  return sampling == kP010 ? STD_VIDEO_H265_PROFILE_IDC_MAIN_10 : STD_VIDEO_H265_PROFILE_IDC_MAIN;
}

}  // namespace pxc::vk
