// What the mock driver reads from each codec's structures, and the rules that it holds them to.
#pragma once

#include "tests/support/mock_driver/layer.h"

namespace pxc::test::mock {

struct Parameters {
  VkVideoCodecOperationFlagBitsKHR codec;
  StdVideoH264SequenceParameterSet h264Sps{};
  StdVideoH264PictureParameterSet h264Pps{};
  StdVideoH265SequenceParameterSet h265Sps{};
  StdVideoH265PictureParameterSet h265Pps{};
};

struct SlotFields {
  uint32_t number;  // H.264's FrameNum
  int32_t picOrderCnt;
  bool isLongTerm;
  bool exists;
};

struct PictureFields {
  std::vector<uint32_t> sliceOffsets;
  bool isReference;
  // The slots in H.265's RefPicSetStCurrBefore, RefPicSetStCurrAfter and RefPicSetLtCurr.
  std::array<std::vector<int32_t>, 3> currentSets{};
};

Parameters parametersIn(const VkVideoSessionParametersCreateInfoKHR& info, Profile profile);
SlotFields slotFieldsIn(const VkVideoReferenceSlotInfoKHR& slot, const Parameters& parameters);
PictureFields pictureFieldsIn(const VkVideoDecodeInfoKHR& info, const Parameters& parameters);

}  // namespace pxc::test::mock
