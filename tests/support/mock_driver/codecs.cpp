#include "tests/support/mock_driver/codecs.h"

namespace pxc::test::mock {
namespace {

template <typename T>
const T& requiredIn(const void* chain, VkStructureType type) {
  const T* found = findIn<T>(chain, type);
  require(found != nullptr, "a structure of the session's codec is missing");
  return *found;
}

Parameters h265ParametersIn(const VkVideoSessionParametersCreateInfoKHR& info, Profile profile) {
  const auto& sets = *requiredIn<VkVideoDecodeH265SessionParametersCreateInfoKHR>(
                          &info, VK_STRUCTURE_TYPE_VIDEO_DECODE_H265_SESSION_PARAMETERS_CREATE_INFO_KHR)
                          .pParametersAddInfo;
  require(sets.stdVPSCount == 1 && sets.stdSPSCount == 1 && sets.stdPPSCount == 1,
          "a parameter set is missing");
  const StdVideoH265SequenceParameterSet& sps = *sets.pStdSPSs;
  const StdVideoH265PictureParameterSet& pps = *sets.pStdPPSs;
  require(sps.sps_video_parameter_set_id == sets.pStdVPSs->vps_video_parameter_set_id &&
              pps.sps_video_parameter_set_id == sps.sps_video_parameter_set_id &&
              pps.pps_seq_parameter_set_id == sps.sps_seq_parameter_set_id,
          "the parameter sets do not refer to each other");
  require(sps.pProfileTierLevel->general_level_idc <= model().maxH265Level,
          "the level is above the decoder's");
  require((sps.bit_depth_luma_minus8 == 2) == profile.isTenBit, "the SPS is not of the session's bit depth");
  require(sps.pDecPicBufMgr != nullptr && sps.pScalingLists != nullptr && pps.pScalingLists != nullptr &&
              sps.pShortTermRefPicSet != nullptr && sps.pLongTermRefPicsSps != nullptr,
          "a parameter set has a null pointer");
  return {.codec = kH265, .h265Sps = sps, .h265Pps = pps};
}

std::vector<int32_t> slotsIn(std::span<const uint8_t> list) {
  const auto end = std::ranges::find(list, 0xff);
  require(std::count(end, list.end(), 0xff) == list.end() - end, "a list of references has a hole");
  return {list.begin(), end};
}

PictureFields h265PictureFieldsIn(const VkVideoDecodeInfoKHR& info, const Parameters& parameters) {
  const auto& codec = requiredIn<VkVideoDecodeH265PictureInfoKHR>(
      &info, VK_STRUCTURE_TYPE_VIDEO_DECODE_H265_PICTURE_INFO_KHR);
  const StdVideoDecodeH265PictureInfo& picture = *codec.pStdPictureInfo;
  const StdVideoH265PictureParameterSet& pps = parameters.h265Pps;
  require(picture.pps_pic_parameter_set_id == pps.pps_pic_parameter_set_id &&
              picture.pps_seq_parameter_set_id == pps.pps_seq_parameter_set_id &&
              picture.sps_video_parameter_set_id == pps.sps_video_parameter_set_id,
          "the picture's parameter set is not bound");
  const VkExtent2D extent = info.dstPictureResource.codedExtent;
  require(extent.width == parameters.h265Sps.pic_width_in_luma_samples &&
              extent.height == parameters.h265Sps.pic_height_in_luma_samples,
          "the picture is not of its SPS's size");
  require(picture.PicOrderCntVal == slotFieldsIn(*info.pSetupReferenceSlot, parameters).picOrderCnt,
          "the picture has two order counts");
  require((picture.NumBitsForSTRefPicSetInSlice > 0) ==
              (picture.flags.IdrPicFlag == 0 && picture.flags.short_term_ref_pic_set_sps_flag == 0),
          "the size of the slice's own reference picture set is wrong");
  return {{codec.pSliceSegmentOffsets, codec.pSliceSegmentOffsets + codec.sliceSegmentCount},
          picture.flags.IsReference != 0,
          {slotsIn(picture.RefPicSetStCurrBefore), slotsIn(picture.RefPicSetStCurrAfter),
           slotsIn(picture.RefPicSetLtCurr)}};
}

}  // namespace

Profile profileOf(const VkVideoProfileInfoKHR& info) {
  const Profile profile{info.videoCodecOperation,
                        info.lumaBitDepth == VK_VIDEO_COMPONENT_BIT_DEPTH_10_BIT_KHR};
  if (profile.codec != kH265) return profile;
  const auto& codec = requiredIn<VkVideoDecodeH265ProfileInfoKHR>(
      &info, VK_STRUCTURE_TYPE_VIDEO_DECODE_H265_PROFILE_INFO_KHR);
  require(profile.isTenBit == (codec.stdProfileIdc == STD_VIDEO_H265_PROFILE_IDC_MAIN_10),
          "the profile does not have that bit depth");
  return profile;
}

Profile listedProfileIn(const void* chain) {
  const auto* list = findIn<VkVideoProfileListInfoKHR>(chain, VK_STRUCTURE_TYPE_VIDEO_PROFILE_LIST_INFO_KHR);
  return list != nullptr ? profileOf(*list->pProfiles) : Profile{};
}

Parameters parametersIn(const VkVideoSessionParametersCreateInfoKHR& info, Profile profile) {
  if (profile.codec == kH265) return h265ParametersIn(info, profile);
  const auto& sets = *requiredIn<VkVideoDecodeH264SessionParametersCreateInfoKHR>(
                          &info, VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_SESSION_PARAMETERS_CREATE_INFO_KHR)
                          .pParametersAddInfo;
  require(sets.pStdSPSs->level_idc <= model().maxLevel, "the level is above the decoder's");
  return {kH264, *sets.pStdSPSs, *sets.pStdPPSs};
}

SlotFields slotFieldsIn(const VkVideoReferenceSlotInfoKHR& slot, const Parameters& parameters) {
  if (parameters.codec == kH265) {
    const auto& standard = *requiredIn<VkVideoDecodeH265DpbSlotInfoKHR>(
                                &slot, VK_STRUCTURE_TYPE_VIDEO_DECODE_H265_DPB_SLOT_INFO_KHR)
                                .pStdReferenceInfo;
    return {0, standard.PicOrderCntVal, standard.flags.used_for_long_term_reference != 0,
            standard.flags.unused_for_reference == 0};
  }
  const auto& standard = *requiredIn<VkVideoDecodeH264DpbSlotInfoKHR>(
                              &slot, VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_DPB_SLOT_INFO_KHR)
                              .pStdReferenceInfo;
  return {standard.FrameNum, standard.PicOrderCnt[0], standard.flags.used_for_long_term_reference != 0,
          standard.flags.is_non_existing == 0};
}

PictureFields pictureFieldsIn(const VkVideoDecodeInfoKHR& info, const Parameters& parameters) {
  if (parameters.codec == kH265) return h265PictureFieldsIn(info, parameters);
  const auto& codec = requiredIn<VkVideoDecodeH264PictureInfoKHR>(
      &info, VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_PICTURE_INFO_KHR);
  require(codec.pStdPictureInfo->pic_parameter_set_id == parameters.h264Pps.pic_parameter_set_id,
          "the picture's parameter set is not bound");
  return {{codec.pSliceOffsets, codec.pSliceOffsets + codec.sliceCount},
          codec.pStdPictureInfo->flags.is_reference != 0};
}

}  // namespace pxc::test::mock
