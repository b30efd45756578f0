#include "vk/video/h265/parameters.h"

#include "codec/h265/scaling_lists.h"
#include "vk/video/h265/profile.h"

namespace pxc::vk {
namespace {

// The values of general_level_idc, in the order of StdVideoH265LevelIdc.
constexpr std::array<uint8_t, 13> kH265Levels = {30, 60, 63, 90, 93, 120, 123, 150, 153, 156, 180, 183, 186};
constexpr uint8_t kNoReference = 0xff;

StdVideoH265ScalingLists stdVideoOf(const h265::ScalingLists& scaling) {
  StdVideoH265ScalingLists lists{};
  for (size_t i = 0; i < 6; ++i) {
    std::copy_n(scaling.lists[0][i].begin(), 16, lists.ScalingList4x4[i]);
    std::ranges::copy(scaling.lists[1][i], lists.ScalingList8x8[i]);
    std::ranges::copy(scaling.lists[2][i], lists.ScalingList16x16[i]);
    lists.ScalingListDCCoef16x16[i] = scaling.dc[2][i];
  }
  for (size_t i = 0; i < 2; ++i) {
    std::ranges::copy(scaling.lists[3][i], lists.ScalingList32x32[i]);
    lists.ScalingListDCCoef32x32[i] = scaling.dc[3][i];
  }
  return lists;
}

// A predicted set is given as the explicit one that it equals, since drivers' parsers disagree on the other
// form.
StdVideoH265ShortTermRefPicSet stdVideoOf(const h265::ShortTermSet& set) {
  StdVideoH265ShortTermRefPicSet standard{};
  int32_t previous = 0;
  for (const auto& [delta, isUsed] : set) {
    const bool isBefore = delta < 0;
    const uint8_t index = (isBefore ? standard.num_negative_pics : standard.num_positive_pics)++;
    (isBefore ? standard.delta_poc_s0_minus1 : standard.delta_poc_s1_minus1)[index] =
        static_cast<uint16_t>(std::abs(delta - (index > 0 ? previous : 0)) - 1);
    if (isUsed)
      (isBefore ? standard.used_by_curr_pic_s0_flag : standard.used_by_curr_pic_s1_flag) |=
          static_cast<uint16_t>(1U << index);
    previous = delta;
  }
  return standard;
}

// Drivers take the sizes from here even if they are uniform (6.5.1).
void fillTileSizes(std::span<uint16_t> sizesMinus1, uint32_t count, std::span<const uint32_t> given,
                   uint32_t ctbs) {
  for (uint32_t i = 0; i + 1 < count; ++i)
    sizesMinus1[i] =
        static_cast<uint16_t>((given.empty() ? (i + 1) * ctbs / count - i * ctbs / count : given[i]) - 1);
}

void fillSlots(std::span<uint8_t> list, std::span<const uint32_t> slots) {
  for (size_t i = 0; i < list.size(); ++i)
    list[i] = i < slots.size() ? static_cast<uint8_t>(slots[i]) : kNoReference;
}

// NOLINTBEGIN(readability-implicit-bool-conversion): the flags are bit-fields

StdVideoH265ProfileTierLevel profileTierLevelOf(const h265::Sps& sps, StdVideoH265LevelIdc maxLevel) {
  const auto& bytes = sps.generalProfileTierLevel;
  const auto level =
      std::lower_bound(kH265Levels.begin(), kH265Levels.end() - 1, bytes.back()) - kH265Levels.begin();
  return {.flags = {.general_tier_flag = (bytes[0] & 0x20) != 0,
                    .general_progressive_source_flag = (bytes[5] & 0x80) != 0,
                    .general_interlaced_source_flag = (bytes[5] & 0x40) != 0,
                    .general_non_packed_constraint_flag = (bytes[5] & 0x20) != 0,
                    .general_frame_only_constraint_flag = (bytes[5] & 0x10) != 0},
          .general_profile_idc = h265ProfileFor(sps.format.sampling),
          .general_level_idc = std::min(static_cast<StdVideoH265LevelIdc>(level), maxLevel)};
}

// Cropping does not affect decoding, so it is left out. The default scaling lists are given in full.
StdVideoH265SequenceParameterSet stdVideoOf(const h265::Sps& sps) {
  const h265::Pcm pcm = sps.pcm.value_or(h265::Pcm{});
  const auto extraBits = static_cast<uint8_t>(sps.format.sampling.bitDepth - 8);
  return {.flags = {.sps_temporal_id_nesting_flag = sps.sps_temporal_id_nesting_flag,
                    .sps_sub_layer_ordering_info_present_flag = true,
                    .scaling_list_enabled_flag = sps.scaling.has_value(),
                    .sps_scaling_list_data_present_flag = sps.scaling.has_value(),
                    .amp_enabled_flag = sps.amp_enabled_flag,
                    .sample_adaptive_offset_enabled_flag = sps.sample_adaptive_offset_enabled_flag,
                    .pcm_enabled_flag = sps.pcm.has_value(),
                    .pcm_loop_filter_disabled_flag = pcm.pcm_loop_filter_disabled_flag,
                    .long_term_ref_pics_present_flag = sps.long_term_ref_pics_present_flag,
                    .sps_temporal_mvp_enabled_flag = sps.sps_temporal_mvp_enabled_flag,
                    .strong_intra_smoothing_enabled_flag = sps.strong_intra_smoothing_enabled_flag},
          .chroma_format_idc = STD_VIDEO_H265_CHROMA_FORMAT_IDC_420,
          .pic_width_in_luma_samples = sps.format.codedSize.width,
          .pic_height_in_luma_samples = sps.format.codedSize.height,
          .sps_video_parameter_set_id = sps.sps_video_parameter_set_id,
          .sps_max_sub_layers_minus1 = sps.sps_max_sub_layers_minus1,
          .sps_seq_parameter_set_id = sps.sps_seq_parameter_set_id,
          .bit_depth_luma_minus8 = extraBits,
          .bit_depth_chroma_minus8 = extraBits,
          .log2_max_pic_order_cnt_lsb_minus4 = sps.log2_max_pic_order_cnt_lsb_minus4,
          .log2_min_luma_coding_block_size_minus3 = sps.log2_min_luma_coding_block_size_minus3,
          .log2_diff_max_min_luma_coding_block_size = sps.log2_diff_max_min_luma_coding_block_size,
          .log2_min_luma_transform_block_size_minus2 = sps.log2_min_luma_transform_block_size_minus2,
          .log2_diff_max_min_luma_transform_block_size = sps.log2_diff_max_min_luma_transform_block_size,
          .max_transform_hierarchy_depth_inter = sps.max_transform_hierarchy_depth_inter,
          .max_transform_hierarchy_depth_intra = sps.max_transform_hierarchy_depth_intra,
          .num_short_term_ref_pic_sets = static_cast<uint8_t>(sps.shortTermSets.size()),
          .num_long_term_ref_pics_sps = static_cast<uint8_t>(sps.longTermCandidates.size()),
          .pcm_sample_bit_depth_luma_minus1 = pcm.pcm_sample_bit_depth_luma_minus1,
          .pcm_sample_bit_depth_chroma_minus1 = pcm.pcm_sample_bit_depth_chroma_minus1,
          .log2_min_pcm_luma_coding_block_size_minus3 = pcm.log2_min_pcm_luma_coding_block_size_minus3,
          .log2_diff_max_min_pcm_luma_coding_block_size = pcm.log2_diff_max_min_pcm_luma_coding_block_size};
}

StdVideoH265PictureParameterSet stdVideoOf(const h265::Pps& pps, const h265::Sps& sps) {
  StdVideoH265PictureParameterSet standard{
      .flags = {.dependent_slice_segments_enabled_flag = pps.dependent_slice_segments_enabled_flag,
                .output_flag_present_flag = pps.output_flag_present_flag,
                .sign_data_hiding_enabled_flag = pps.sign_data_hiding_enabled_flag,
                .cabac_init_present_flag = pps.cabac_init_present_flag,
                .constrained_intra_pred_flag = pps.constrained_intra_pred_flag,
                .transform_skip_enabled_flag = pps.transform_skip_enabled_flag,
                .cu_qp_delta_enabled_flag = pps.cu_qp_delta_enabled_flag,
                .pps_slice_chroma_qp_offsets_present_flag = pps.pps_slice_chroma_qp_offsets_present_flag,
                .weighted_pred_flag = pps.weighted_pred_flag,
                .weighted_bipred_flag = pps.weighted_bipred_flag,
                .transquant_bypass_enabled_flag = pps.transquant_bypass_enabled_flag,
                .tiles_enabled_flag = pps.tiles_enabled_flag,
                .entropy_coding_sync_enabled_flag = pps.entropy_coding_sync_enabled_flag,
                .uniform_spacing_flag = pps.uniform_spacing_flag,
                .loop_filter_across_tiles_enabled_flag = pps.loop_filter_across_tiles_enabled_flag,
                .pps_loop_filter_across_slices_enabled_flag = pps.pps_loop_filter_across_slices_enabled_flag,
                .deblocking_filter_control_present_flag = pps.deblocking_filter_control_present_flag,
                .deblocking_filter_override_enabled_flag = pps.deblocking_filter_override_enabled_flag,
                .pps_deblocking_filter_disabled_flag = pps.pps_deblocking_filter_disabled_flag,
                .pps_scaling_list_data_present_flag = pps.scaling.has_value(),
                .lists_modification_present_flag = pps.lists_modification_present_flag,
                .slice_segment_header_extension_present_flag =
                    pps.slice_segment_header_extension_present_flag},
      .pps_pic_parameter_set_id = pps.pps_pic_parameter_set_id,
      .pps_seq_parameter_set_id = pps.pps_seq_parameter_set_id,
      .sps_video_parameter_set_id = sps.sps_video_parameter_set_id,
      .num_extra_slice_header_bits = pps.num_extra_slice_header_bits,
      .num_ref_idx_l0_default_active_minus1 = pps.num_ref_idx_l0_default_active_minus1,
      .num_ref_idx_l1_default_active_minus1 = pps.num_ref_idx_l1_default_active_minus1,
      .init_qp_minus26 = pps.init_qp_minus26,
      .diff_cu_qp_delta_depth = pps.diff_cu_qp_delta_depth,
      .pps_cb_qp_offset = pps.pps_cb_qp_offset,
      .pps_cr_qp_offset = pps.pps_cr_qp_offset,
      .pps_beta_offset_div2 = pps.pps_beta_offset_div2,
      .pps_tc_offset_div2 = pps.pps_tc_offset_div2,
      .log2_parallel_merge_level_minus2 = pps.log2_parallel_merge_level_minus2,
      .num_tile_columns_minus1 = pps.num_tile_columns_minus1,
      .num_tile_rows_minus1 = pps.num_tile_rows_minus1};
  fillTileSizes(standard.column_width_minus1, pps.num_tile_columns_minus1 + 1U, pps.columnWidths,
                sps.sizeInCtbs().width);
  fillTileSizes(standard.row_height_minus1, pps.num_tile_rows_minus1 + 1U, pps.rowHeights,
                sps.sizeInCtbs().height);
  return standard;
}

}  // namespace

H265Parameters::H265Parameters(const h265::Sps& sps, const h265::Pps& pps, StdVideoH265LevelIdc maxLevel)
    : profileTierLevel_(profileTierLevelOf(sps, maxLevel)),
      sequenceLists_(stdVideoOf(sps.scaling.value_or(h265::defaultScalingLists()))),
      pictureLists_(pps.scaling ? stdVideoOf(*pps.scaling) : sequenceLists_),
      sps_(stdVideoOf(sps)),
      pps_(stdVideoOf(pps, sps)) {
  for (size_t i = 0; i <= sps.sps_max_sub_layers_minus1; ++i) {
    ordering_.max_latency_increase_plus1[i] = sps.ordering.at(i).max_latency_increase_plus1;
    ordering_.max_dec_pic_buffering_minus1[i] = sps.ordering.at(i).max_dec_pic_buffering_minus1;
    ordering_.max_num_reorder_pics[i] = sps.ordering.at(i).max_num_reorder_pics;
  }
  for (size_t i = 0; i < sps.shortTermSets.size(); ++i)
    shortTermSets_.at(i) = stdVideoOf(sps.shortTermSets[i]);
  for (size_t i = 0; i < sps.longTermCandidates.size(); ++i) {
    const auto [lsb, isUsed] = sps.longTermCandidates[i];
    longTermCandidates_.lt_ref_pic_poc_lsb_sps[i] = lsb;
    if (isUsed) longTermCandidates_.used_by_curr_pic_lt_sps_flag |= 1U << i;
  }
  vps_ = {.flags = {.vps_temporal_id_nesting_flag = sps.sps_temporal_id_nesting_flag,
                    .vps_sub_layer_ordering_info_present_flag = true},
          .vps_video_parameter_set_id = sps.sps_video_parameter_set_id,
          .vps_max_sub_layers_minus1 = sps.sps_max_sub_layers_minus1,
          .pDecPicBufMgr = &ordering_,
          .pProfileTierLevel = &profileTierLevel_};
  sps_.pProfileTierLevel = &profileTierLevel_;
  sps_.pDecPicBufMgr = &ordering_;
  sps_.pScalingLists = &sequenceLists_;
  sps_.pShortTermRefPicSet = shortTermSets_.data();
  sps_.pLongTermRefPicsSps = &longTermCandidates_;
  sps_.pSequenceParameterSetVui = &vui_;
  sps_.pPredictorPaletteEntries = pps_.pPredictorPaletteEntries = &palette_;
  pps_.pScalingLists = &pictureLists_;
}

// Every picture counts as a reference until a later picture's set leaves it out (8.1.3). A picture of a
// sub-layer non-reference type may still be used by a higher sub-layer, and only a reference activates its
// DPB slot.
StdVideoDecodeH265PictureInfo stdVideoOf(const h265::CodedPicture& picture) {
  StdVideoDecodeH265PictureInfo standard{
      .flags = {.IrapPicFlag = picture.isIrap,
                .IdrPicFlag = picture.isIdr,
                .IsReference = true,
                .short_term_ref_pic_set_sps_flag = picture.short_term_ref_pic_set_sps_flag},
      .sps_video_parameter_set_id = picture.sps->sps_video_parameter_set_id,
      .pps_seq_parameter_set_id = picture.pps->pps_seq_parameter_set_id,
      .pps_pic_parameter_set_id = picture.pps->pps_pic_parameter_set_id,
      .NumDeltaPocsOfRefRpsIdx = static_cast<uint8_t>(picture.numDeltaPocsOfRefRpsIdx),
      .PicOrderCntVal = picture.asReference.picOrderCnt,
      .NumBitsForSTRefPicSetInSlice = static_cast<uint16_t>(picture.shortTermSetBits)};
  fillSlots(standard.RefPicSetStCurrBefore, picture.current.stCurrBefore);
  fillSlots(standard.RefPicSetStCurrAfter, picture.current.stCurrAfter);
  fillSlots(standard.RefPicSetLtCurr, picture.current.ltCurr);
  return standard;
}

StdVideoDecodeH265ReferenceInfo stdVideoOf(const h265::Reference& reference) {
  return {.flags = {.used_for_long_term_reference = reference.isLongTerm},
          .PicOrderCntVal = reference.picOrderCnt};
}

// NOLINTEND(readability-implicit-bool-conversion)

}  // namespace pxc::vk
