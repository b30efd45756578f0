#include "vk/video/h264/parameters.h"

#include <algorithm>

namespace pxc::vk {
namespace {

// The values of level_idc, in the order of StdVideoH264LevelIdc.
constexpr std::array<uint32_t, 19> kLevels = {10, 11, 12, 13, 20, 21, 22, 30, 31, 32,
                                              40, 41, 42, 50, 51, 52, 60, 61, 62};

uint8_t asByte(uint32_t value) { return static_cast<uint8_t>(value); }

StdVideoH264ScalingLists stdVideoOf(const h264::ScalingLists& scaling) {
  StdVideoH264ScalingLists lists{scaling.present, scaling.useDefault};
  for (size_t i = 0; i < 6; ++i) std::copy_n(scaling.lists[i].begin(), 16, lists.ScalingList4x4[i]);
  for (size_t i = 0; i < 2; ++i) std::ranges::copy(scaling.lists[6 + i], lists.ScalingList8x8[i]);
  return lists;
}

// NOLINTBEGIN(readability-implicit-bool-conversion): the flags are bit-fields

// Cropping and the VUI do not affect decoding, so they are left out.
StdVideoH264SequenceParameterSet stdVideoOf(const h264::Sps& sps, const StdVideoH264ScalingLists& lists) {
  const auto constrains = [&](int set) { return (sps.constraintSetFlags >> (7 - set) & 1) != 0; };
  const auto level = std::lower_bound(kLevels.begin(), kLevels.end() - 1, sps.level_idc) - kLevels.begin();
  return {.flags = {.constraint_set0_flag = constrains(0),
                    .constraint_set1_flag = constrains(1),
                    .constraint_set2_flag = constrains(2),
                    .constraint_set3_flag = constrains(3),
                    .constraint_set4_flag = constrains(4),
                    .constraint_set5_flag = constrains(5),
                    .direct_8x8_inference_flag = sps.direct_8x8_inference_flag,
                    .frame_mbs_only_flag = true,
                    .delta_pic_order_always_zero_flag = sps.delta_pic_order_always_zero_flag,
                    .gaps_in_frame_num_value_allowed_flag = sps.gaps_in_frame_num_value_allowed_flag,
                    .seq_scaling_matrix_present_flag = sps.scaling.has_value()},
          .profile_idc = static_cast<StdVideoH264ProfileIdc>(sps.profile_idc),
          .level_idc = static_cast<StdVideoH264LevelIdc>(level),
          .chroma_format_idc = STD_VIDEO_H264_CHROMA_FORMAT_IDC_420,
          .seq_parameter_set_id = asByte(sps.seq_parameter_set_id),
          .log2_max_frame_num_minus4 = asByte(sps.log2MaxFrameNum - 4),
          .pic_order_cnt_type = static_cast<StdVideoH264PocType>(sps.pic_order_cnt_type),
          .offset_for_non_ref_pic = sps.offset_for_non_ref_pic,
          .offset_for_top_to_bottom_field = sps.offset_for_top_to_bottom_field,
          .log2_max_pic_order_cnt_lsb_minus4 = asByte(sps.log2MaxPicOrderCntLsb - 4),
          .num_ref_frames_in_pic_order_cnt_cycle = static_cast<uint8_t>(sps.offset_for_ref_frame.size()),
          .max_num_ref_frames = asByte(sps.max_num_ref_frames),
          .pic_width_in_mbs_minus1 = sps.sizeInMbs.width - 1,
          .pic_height_in_map_units_minus1 = sps.sizeInMbs.height - 1,
          .pOffsetForRefFrame = sps.offset_for_ref_frame.data(),
          .pScalingLists = &lists};
}

StdVideoH264PictureParameterSet stdVideoOf(const h264::Pps& pps, const StdVideoH264ScalingLists& lists) {
  return {.flags = {.transform_8x8_mode_flag = pps.transform_8x8_mode_flag,
                    .redundant_pic_cnt_present_flag = pps.redundant_pic_cnt_present_flag,
                    .constrained_intra_pred_flag = pps.constrained_intra_pred_flag,
                    .deblocking_filter_control_present_flag = pps.deblocking_filter_control_present_flag,
                    .weighted_pred_flag = pps.weighted_pred_flag,
                    .bottom_field_pic_order_in_frame_present_flag =
                        pps.bottom_field_pic_order_in_frame_present_flag,
                    .entropy_coding_mode_flag = pps.entropy_coding_mode_flag,
                    .pic_scaling_matrix_present_flag = pps.scaling.has_value()},
          .seq_parameter_set_id = asByte(pps.seq_parameter_set_id),
          .pic_parameter_set_id = asByte(pps.pic_parameter_set_id),
          .num_ref_idx_l0_default_active_minus1 = asByte(pps.numRefIdxDefaultActive[0] - 1),
          .num_ref_idx_l1_default_active_minus1 = asByte(pps.numRefIdxDefaultActive[1] - 1),
          .weighted_bipred_idc = static_cast<StdVideoH264WeightedBipredIdc>(pps.weighted_bipred_idc),
          .pic_init_qp_minus26 = static_cast<int8_t>(pps.pic_init_qp_minus26),
          .pic_init_qs_minus26 = static_cast<int8_t>(pps.pic_init_qs_minus26),
          .chroma_qp_index_offset = static_cast<int8_t>(pps.chroma_qp_index_offset),
          .second_chroma_qp_index_offset = static_cast<int8_t>(pps.second_chroma_qp_index_offset),
          .pScalingLists = &lists};
}

// NOLINTEND(readability-implicit-bool-conversion)

}  // namespace

void setH264Parameters(VideoSession& session, const h264::Sps& sps, const h264::Pps& pps,
                       StdVideoH264LevelIdc maxLevel) {
  const StdVideoH264ScalingLists sequenceLists = stdVideoOf(sps.scaling.value_or(h264::ScalingLists{}));
  const StdVideoH264ScalingLists pictureLists = stdVideoOf(pps.scaling.value_or(h264::ScalingLists{}));
  StdVideoH264SequenceParameterSet sequence = stdVideoOf(sps, sequenceLists);
  sequence.level_idc = std::min(sequence.level_idc, maxLevel);
  const StdVideoH264PictureParameterSet picture = stdVideoOf(pps, pictureLists);
  const VkVideoDecodeH264SessionParametersAddInfoKHR sets{
      VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_SESSION_PARAMETERS_ADD_INFO_KHR,
      nullptr,
      1,
      &sequence,
      1,
      &picture};
  const VkVideoDecodeH264SessionParametersCreateInfoKHR room{
      VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_SESSION_PARAMETERS_CREATE_INFO_KHR, nullptr, 1, 1, &sets};
  session.setParameters(&room);
}

}  // namespace pxc::vk
