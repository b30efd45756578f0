// H.265's syntax in the structures of Vulkan's video standard headers.
#pragma once

#include "codec/h265/syntax.h"
#include "vk/device.h"

namespace pxc::vk {

// A picture's parameter sets. The VPS is made from the SPS, and the VUI is left out: neither affects
// decoding.
class H265Parameters : public NonCopyable {
 public:
  H265Parameters(const h265::Sps& sps, const h265::Pps& pps, StdVideoH265LevelIdc maxLevel);

  const VkVideoDecodeH265SessionParametersCreateInfoKHR& info() const { return info_; }

 private:
  // A driver may follow a pointer whatever its flag says, so those of the SPS and the PPS are never null.
  StdVideoH265ProfileTierLevel profileTierLevel_;
  StdVideoH265DecPicBufMgr ordering_{};
  StdVideoH265ScalingLists sequenceLists_;
  StdVideoH265ScalingLists pictureLists_;
  std::array<StdVideoH265ShortTermRefPicSet, h265::kMaxShortTermSets> shortTermSets_{};
  StdVideoH265LongTermRefPicsSps longTermCandidates_{};
  StdVideoH265SequenceParameterSetVui vui_{};
  StdVideoH265PredictorPaletteEntries palette_{};
  StdVideoH265VideoParameterSet vps_{};
  StdVideoH265SequenceParameterSet sps_;
  StdVideoH265PictureParameterSet pps_;
  VkVideoDecodeH265SessionParametersAddInfoKHR sets_{
      VK_STRUCTURE_TYPE_VIDEO_DECODE_H265_SESSION_PARAMETERS_ADD_INFO_KHR,
      nullptr,
      1,
      &vps_,
      1,
      &sps_,
      1,
      &pps_};
  VkVideoDecodeH265SessionParametersCreateInfoKHR info_{
      VK_STRUCTURE_TYPE_VIDEO_DECODE_H265_SESSION_PARAMETERS_CREATE_INFO_KHR, nullptr, 1, 1, 1, &sets_};
};

StdVideoDecodeH265PictureInfo stdVideoOf(const h265::CodedPicture& picture);
StdVideoDecodeH265ReferenceInfo stdVideoOf(const h265::Reference& reference);

}  // namespace pxc::vk
