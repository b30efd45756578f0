#include "vk/video/h264/profile.h"

#include "codec/h264/follower.h"
#include "vk/driver.h"
#include "vk/video/forcing.h"

namespace pxc::vk {

H264Profile::H264Profile(const PhysicalDevice& physical, const VideoFamily& family)
    : VideoProfile(physical, family, VK_VIDEO_CODEC_OPERATION_DECODE_H264_BIT_KHR, h264::kSampling) {
  for (const h264::Profile profile : {h264::Profile::High, h264::Profile::Main, h264::Profile::Baseline}) {
    codec_.stdProfileIdc = static_cast<StdVideoH264ProfileIdc>(profile);
    if (!query(physical, &codec_, &codecLimits_)) continue;
    maxLevel_ = isForced(Forced::Unchecked) ? STD_VIDEO_H264_LEVEL_IDC_6_2 : codecLimits_.maxLevelIdc;
    return;
  }
  fail(PXC_ERROR_UNSUPPORTED, "{}", whyNoDecoder(physical, h264::kCodec.title));
}

void H264Profile::checkDecodes(const h264::Sps& sps) const {
  if (sps.profile_idc > profile()) {
    fail(PXC_ERROR_UNSUPPORTED, "the video decoder of {} lacks H.264's {} profile", deviceName(),
         h264::nameOf(sps.profile_idc));
  }
  checkFits(sps.codedSize(), sps.slotCount());
}

std::string H264Profile::summary() const {
  return fmt::format("H.264 up to {} profile and {}", h264::nameOf(profile()), describeWay());
}

}  // namespace pxc::vk
