#include "vk/video/parameters.h"

#include <algorithm>

namespace pxc::vk {
namespace {

// In the order of StdVideoH264LevelIdc.
constexpr std::array<uint32_t, 19> kLevels = {10, 11, 12, 13, 20, 21, 22, 30, 31, 32,
                                              40, 41, 42, 50, 51, 52, 60, 61, 62};

uint8_t asByte(uint32_t value) { return static_cast<uint8_t>(value); }

StdVideoH264ScalingLists standardOf(const h264::ScalingLists& scaling) {
  StdVideoH264ScalingLists lists{scaling.present, scaling.useDefault};
  for (size_t i = 0; i < 6; ++i) std::copy_n(scaling.lists[i].begin(), 16, lists.ScalingList4x4[i]);
  for (size_t i = 0; i < 2; ++i) std::ranges::copy(scaling.lists[6 + i], lists.ScalingList8x8[i]);
  return lists;
}

// NOLINTBEGIN(readability-implicit-bool-conversion): the flags are bit-fields

// Cropping and the VUI do not affect decoding, so they are left out.
StdVideoH264SequenceParameterSet standardOf(const h264::Sps& sps, const StdVideoH264ScalingLists& lists) {
  const auto constrains = [&](int set) { return (sps.constraints >> (7 - set) & 1) != 0; };
  const auto level = std::lower_bound(kLevels.begin(), kLevels.end() - 1, sps.level) - kLevels.begin();
  return {.flags = {.constraint_set0_flag = constrains(0),
                    .constraint_set1_flag = constrains(1),
                    .constraint_set2_flag = constrains(2),
                    .constraint_set3_flag = constrains(3),
                    .constraint_set4_flag = constrains(4),
                    .constraint_set5_flag = constrains(5),
                    .direct_8x8_inference_flag = sps.infersDirect8x8,
                    .frame_mbs_only_flag = true,
                    .delta_pic_order_always_zero_flag = sps.orderDeltaIsZero,
                    .gaps_in_frame_num_value_allowed_flag = sps.allowsGaps,
                    .seq_scaling_matrix_present_flag = sps.scaling.has_value()},
          .profile_idc = static_cast<StdVideoH264ProfileIdc>(sps.profile),
          .level_idc = static_cast<StdVideoH264LevelIdc>(level),
          .chroma_format_idc = STD_VIDEO_H264_CHROMA_FORMAT_IDC_420,
          .seq_parameter_set_id = asByte(sps.id),
          .log2_max_frame_num_minus4 = asByte(sps.frameNumberBits - 4),
          .pic_order_cnt_type = static_cast<StdVideoH264PocType>(sps.orderType),
          .offset_for_non_ref_pic = sps.nonReferenceOffset,
          .offset_for_top_to_bottom_field = sps.bottomFieldOffset,
          .log2_max_pic_order_cnt_lsb_minus4 = asByte(sps.orderBits - 4),
          .num_ref_frames_in_pic_order_cnt_cycle = static_cast<uint8_t>(sps.referenceOffsets.size()),
          .max_num_ref_frames = asByte(sps.referenceCount),
          .pic_width_in_mbs_minus1 = sps.macroblocks.width - 1,
          .pic_height_in_map_units_minus1 = sps.macroblocks.height - 1,
          .pOffsetForRefFrame = sps.referenceOffsets.data(),
          .pScalingLists = &lists};
}

StdVideoH264PictureParameterSet standardOf(const h264::Pps& pps, const StdVideoH264ScalingLists& lists) {
  return {.flags = {.transform_8x8_mode_flag = pps.transforms8x8,
                    .redundant_pic_cnt_present_flag = pps.hasRedundantCount,
                    .constrained_intra_pred_flag = pps.constrainsIntra,
                    .deblocking_filter_control_present_flag = pps.controlsDeblocking,
                    .weighted_pred_flag = pps.weighsP,
                    .bottom_field_pic_order_in_frame_present_flag = pps.hasBottomOrder,
                    .entropy_coding_mode_flag = pps.usesCabac,
                    .pic_scaling_matrix_present_flag = pps.scaling.has_value()},
          .seq_parameter_set_id = asByte(pps.spsId),
          .pic_parameter_set_id = asByte(pps.id),
          .num_ref_idx_l0_default_active_minus1 = asByte(pps.referenceCounts[0] - 1),
          .num_ref_idx_l1_default_active_minus1 = asByte(pps.referenceCounts[1] - 1),
          .weighted_bipred_idc = static_cast<StdVideoH264WeightedBipredIdc>(pps.weightingOfB),
          .pic_init_qp_minus26 = static_cast<int8_t>(pps.quantiserOffset),
          .pic_init_qs_minus26 = static_cast<int8_t>(pps.switchingQuantiserOffset),
          .chroma_qp_index_offset = static_cast<int8_t>(pps.chromaQuantiserOffsets[0]),
          .second_chroma_qp_index_offset = static_cast<int8_t>(pps.chromaQuantiserOffsets[1]),
          .pScalingLists = &lists};
}

// NOLINTEND(readability-implicit-bool-conversion)

}  // namespace

Handle<VkVideoSessionParametersKHR> makeVideoParameters(const Device& device, VkVideoSessionKHR session,
                                                        const h264::Sps& sps, const h264::Pps& pps,
                                                        StdVideoH264LevelIdc maxLevel) {
  const StdVideoH264ScalingLists sequenceLists = standardOf(sps.scaling.value_or(h264::ScalingLists{}));
  const StdVideoH264ScalingLists pictureLists = standardOf(pps.scaling.value_or(h264::ScalingLists{}));
  StdVideoH264SequenceParameterSet sequence = standardOf(sps, sequenceLists);
  sequence.level_idc = std::min(sequence.level_idc, maxLevel);
  const StdVideoH264PictureParameterSet picture = standardOf(pps, pictureLists);
  const VkVideoDecodeH264SessionParametersAddInfoKHR sets{
      VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_SESSION_PARAMETERS_ADD_INFO_KHR,
      nullptr,
      1,
      &sequence,
      1,
      &picture};
  const VkVideoDecodeH264SessionParametersCreateInfoKHR room{
      VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_SESSION_PARAMETERS_CREATE_INFO_KHR, nullptr, 1, 1, &sets};
  const VkVideoSessionParametersCreateInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_VIDEO_SESSION_PARAMETERS_CREATE_INFO_KHR,
      .pNext = &room,
      .videoSession = session};
  return device.make(device->vkCreateVideoSessionParametersKHR, device->vkDestroyVideoSessionParametersKHR,
                     info, "take the video's parameters");
}

}  // namespace pxc::vk
