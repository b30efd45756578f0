// What a driver is told of H.265's parameter sets, field by field against what FFmpeg reads in them.
#include "codec/h265/nal_units.h"
#include "codec/h265/parameter_sets.h"
#include "tests/support/devices.h"
#include "tests/support/video/h265_clips.h"
#include "tests/support/video/traces.h"
#include "vk/video/h265/parameters.h"

#define PXC_FIELD(from, name)      \
  {                                \
#name, int64_t { (from).name } \
  }

namespace pxc::test {
namespace {

// Only explicit sets can be compared. `codec/h265` checks the predicted ones by their pixels.
void checkStdShortTermSets(const StdVideoH265SequenceParameterSet& sps, const h265::Sps& parsed) {
  for (size_t i = 0; i < sps.num_short_term_ref_pic_sets; ++i) {
    const StdVideoH265ShortTermRefPicSet& set = sps.pShortTermRefPicSet[i];
    std::vector<std::pair<int32_t, bool>> found;
    for (int32_t j = 0, delta = 0; j < set.num_negative_pics; ++j)
      found.emplace_back(delta -= set.delta_poc_s0_minus1[j] + 1,
                         (set.used_by_curr_pic_s0_flag >> j & 1) != 0);
    for (int32_t j = 0, delta = 0; j < set.num_positive_pics; ++j)
      found.emplace_back(delta += set.delta_poc_s1_minus1[j] + 1,
                         (set.used_by_curr_pic_s1_flag >> j & 1) != 0);
    CHECK(std::ranges::equal(found, parsed.shortTermSets[i], {}, {},
                             [](h265::DeltaPoc entry) { return std::pair(entry.delta, entry.isUsed); }));
  }
}

void checkStdSps(const StdVideoH265SequenceParameterSet& sps, Trace& trace) {
  checkFields(trace, {PXC_FIELD(sps.flags, sps_temporal_id_nesting_flag),
                      PXC_FIELD(sps.flags, scaling_list_enabled_flag),
                      PXC_FIELD(sps.flags, amp_enabled_flag),
                      PXC_FIELD(sps.flags, sample_adaptive_offset_enabled_flag),
                      PXC_FIELD(sps.flags, pcm_enabled_flag),
                      PXC_FIELD(sps.flags, pcm_loop_filter_disabled_flag),
                      PXC_FIELD(sps.flags, long_term_ref_pics_present_flag),
                      PXC_FIELD(sps.flags, sps_temporal_mvp_enabled_flag),
                      PXC_FIELD(sps.flags, strong_intra_smoothing_enabled_flag),
                      PXC_FIELD(sps, chroma_format_idc),
                      PXC_FIELD(sps, pic_width_in_luma_samples),
                      PXC_FIELD(sps, pic_height_in_luma_samples),
                      PXC_FIELD(sps, sps_video_parameter_set_id),
                      PXC_FIELD(sps, sps_max_sub_layers_minus1),
                      PXC_FIELD(sps, sps_seq_parameter_set_id),
                      PXC_FIELD(sps, bit_depth_luma_minus8),
                      PXC_FIELD(sps, bit_depth_chroma_minus8),
                      PXC_FIELD(sps, log2_max_pic_order_cnt_lsb_minus4),
                      PXC_FIELD(sps, log2_min_luma_coding_block_size_minus3),
                      PXC_FIELD(sps, log2_diff_max_min_luma_coding_block_size),
                      PXC_FIELD(sps, log2_min_luma_transform_block_size_minus2),
                      PXC_FIELD(sps, log2_diff_max_min_luma_transform_block_size),
                      PXC_FIELD(sps, max_transform_hierarchy_depth_inter),
                      PXC_FIELD(sps, max_transform_hierarchy_depth_intra),
                      PXC_FIELD(sps, num_short_term_ref_pic_sets),
                      PXC_FIELD(sps, num_long_term_ref_pics_sps),
                      PXC_FIELD(sps, pcm_sample_bit_depth_luma_minus1),
                      PXC_FIELD(sps, pcm_sample_bit_depth_chroma_minus1),
                      PXC_FIELD(sps, log2_min_pcm_luma_coding_block_size_minus3),
                      PXC_FIELD(sps, log2_diff_max_min_pcm_luma_coding_block_size)});
  const StdVideoH265ProfileTierLevel& general = *sps.pProfileTierLevel;
  checkFields(trace, {PXC_FIELD(general, general_profile_idc), PXC_FIELD(general.flags, general_tier_flag),
                      PXC_FIELD(general.flags, general_progressive_source_flag),
                      PXC_FIELD(general.flags, general_interlaced_source_flag),
                      PXC_FIELD(general.flags, general_non_packed_constraint_flag),
                      PXC_FIELD(general.flags, general_frame_only_constraint_flag)});
  const StdVideoH265DecPicBufMgr& ordering = *sps.pDecPicBufMgr;
  CHECK(ordering.max_dec_pic_buffering_minus1[sps.sps_max_sub_layers_minus1] ==
        trace["sps_max_dec_pic_buffering_minus1"].back());
  CHECK(ordering.max_num_reorder_pics[sps.sps_max_sub_layers_minus1] ==
        trace["sps_max_num_reorder_pics"].back());
  CHECK(ordering.max_latency_increase_plus1[sps.sps_max_sub_layers_minus1] ==
        trace["sps_max_latency_increase_plus1"].back());
  for (size_t i = 0; i < sps.num_long_term_ref_pics_sps; ++i) {
    CHECK(sps.pLongTermRefPicsSps->lt_ref_pic_poc_lsb_sps[i] == trace["lt_ref_pic_poc_lsb_sps"].at(i));
    CHECK((sps.pLongTermRefPicsSps->used_by_curr_pic_lt_sps_flag >> i & 1) ==
          trace["used_by_curr_pic_lt_sps_flag"].at(i));
  }
}

void checkStdPps(const StdVideoH265PictureParameterSet& pps, Trace& trace) {
  for (const char* inferred : {"uniform_spacing_flag", "loop_filter_across_tiles_enabled_flag"})
    trace.try_emplace(inferred, 1, 1);
  checkFields(trace, {PXC_FIELD(pps.flags, dependent_slice_segments_enabled_flag),
                      PXC_FIELD(pps.flags, output_flag_present_flag),
                      PXC_FIELD(pps.flags, sign_data_hiding_enabled_flag),
                      PXC_FIELD(pps.flags, cabac_init_present_flag),
                      PXC_FIELD(pps.flags, constrained_intra_pred_flag),
                      PXC_FIELD(pps.flags, transform_skip_enabled_flag),
                      PXC_FIELD(pps.flags, cu_qp_delta_enabled_flag),
                      PXC_FIELD(pps.flags, pps_slice_chroma_qp_offsets_present_flag),
                      PXC_FIELD(pps.flags, weighted_pred_flag),
                      PXC_FIELD(pps.flags, weighted_bipred_flag),
                      PXC_FIELD(pps.flags, transquant_bypass_enabled_flag),
                      PXC_FIELD(pps.flags, tiles_enabled_flag),
                      PXC_FIELD(pps.flags, entropy_coding_sync_enabled_flag),
                      PXC_FIELD(pps.flags, uniform_spacing_flag),
                      PXC_FIELD(pps.flags, loop_filter_across_tiles_enabled_flag),
                      PXC_FIELD(pps.flags, pps_loop_filter_across_slices_enabled_flag),
                      PXC_FIELD(pps.flags, deblocking_filter_control_present_flag),
                      PXC_FIELD(pps.flags, deblocking_filter_override_enabled_flag),
                      PXC_FIELD(pps.flags, pps_deblocking_filter_disabled_flag),
                      PXC_FIELD(pps.flags, pps_scaling_list_data_present_flag),
                      PXC_FIELD(pps.flags, lists_modification_present_flag),
                      PXC_FIELD(pps.flags, slice_segment_header_extension_present_flag),
                      PXC_FIELD(pps, pps_pic_parameter_set_id),
                      PXC_FIELD(pps, pps_seq_parameter_set_id),
                      PXC_FIELD(pps, num_extra_slice_header_bits),
                      PXC_FIELD(pps, num_ref_idx_l0_default_active_minus1),
                      PXC_FIELD(pps, num_ref_idx_l1_default_active_minus1),
                      PXC_FIELD(pps, init_qp_minus26),
                      PXC_FIELD(pps, diff_cu_qp_delta_depth),
                      PXC_FIELD(pps, pps_cb_qp_offset),
                      PXC_FIELD(pps, pps_cr_qp_offset),
                      PXC_FIELD(pps, pps_beta_offset_div2),
                      PXC_FIELD(pps, pps_tc_offset_div2),
                      PXC_FIELD(pps, log2_parallel_merge_level_minus2),
                      PXC_FIELD(pps, num_tile_columns_minus1),
                      PXC_FIELD(pps, num_tile_rows_minus1)});
  if (pps.flags.uniform_spacing_flag != 0) return;
  CHECK(std::ranges::equal(std::span(pps.column_width_minus1).first(pps.num_tile_columns_minus1),
                           trace["column_width_minus1"]));
  CHECK(std::ranges::equal(std::span(pps.row_height_minus1).first(pps.num_tile_rows_minus1),
                           trace["row_height_minus1"]));
}

// Checks each PPS, with the latest SPS of its id. Returns how many there were.
int checkStdSetsOf(const reference::CodedClip& clip) {
  std::vector<Trace> traces = tracesOf(clip);
  std::erase_if(traces, [](Trace& trace) {
    return !trace.contains("sps_seq_parameter_set_id") && !trace.contains("pps_pic_parameter_set_id");
  });
  auto trace = traces.begin();
  std::map<uint32_t, std::pair<h265::Sps, Trace>> sequenceSets;
  int count = 0;
  for (const Bytes& nalUnit : allNalUnitsOf(clip)) {
    if (!h265::isBaseLayerOfType(nalUnit, h265::kNalSps, h265::kNalPps)) continue;
    REQUIRE(trace != traces.end());
    if (h265::nalTypeOf(nalUnit) == h265::kNalSps) {
      const h265::Sps sps = h265::parseSps(nalUnit);
      sequenceSets[sps.sps_seq_parameter_set_id] = {sps, *trace++};
      continue;
    }
    const h265::Pps pps = h265::parsePps(nalUnit);
    auto& [sps, spsTrace] = sequenceSets.at(pps.pps_seq_parameter_set_id);
    const vk::H265Parameters parameters(sps, pps, STD_VIDEO_H265_LEVEL_IDC_6_2);
    const VkVideoDecodeH265SessionParametersAddInfoKHR& sets = *parameters.info().pParametersAddInfo;
    checkStdSps(*sets.pStdSPSs, spsTrace);
    checkStdShortTermSets(*sets.pStdSPSs, sps);
    checkStdPps(*sets.pStdPPSs, *trace++);
    ++count;
  }
  return count;
}

}  // namespace

TEST_SUITE_BEGIN("vk/video/h265_parameters");

TEST_CASE("each field has the value that FFmpeg traces") {
  for (const NamedClip& named : h265Clips(0)) {
    INFO(named.name);
    CHECK(checkStdSetsOf(named.clip) > 0);
  }
  for (uint32_t seed = 0; seed < 10; ++seed) CHECK(checkStdSetsOf(syntheticH265(seed, 12).clip) == 1);
}

TEST_CASE("what the stream leaves to be derived is given in full") {
  const std::vector<Bytes> nalUnits = h265::parseConfig(syntheticH265(3, 1).clip.config).parameterSets;
  h265::Sps sps = h265::parseSps(nalUnits.at(1));
  h265::Pps pps = h265::parsePps(nalUnits.at(2));
  pps.num_tile_columns_minus1 = 3;
  sps.format.codedSize.width = 35 * 16 - 8;
  pps.scaling.emplace().lists[3][1][63] = 77;
  pps.scaling->dc[3][1] = 5;
  const vk::H265Parameters parameters(sps, pps, STD_VIDEO_H265_LEVEL_IDC_6_2);
  const VkVideoDecodeH265SessionParametersAddInfoKHR& sets = *parameters.info().pParametersAddInfo;
  CHECK(std::ranges::equal(std::span(sets.pStdPPSs->column_width_minus1).first(3), std::array{7, 8, 8}));
  CHECK(sets.pStdPPSs->row_height_minus1[0] == 3);
  CHECK(sets.pStdSPSs->pProfileTierLevel->general_level_idc == STD_VIDEO_H265_LEVEL_IDC_4_0);
  const StdVideoH265ScalingLists& defaults = *sets.pStdSPSs->pScalingLists;
  CHECK((defaults.ScalingList4x4[5][15] == 16 && defaults.ScalingList8x8[2][63] == 115 &&
         defaults.ScalingList16x16[3][63] == 91));
  const StdVideoH265ScalingLists& own = *sets.pStdPPSs->pScalingLists;
  CHECK((own.ScalingList32x32[1][63] == 77 && own.ScalingListDCCoef32x32[1] == 5));
}

TEST_SUITE_END();

}  // namespace pxc::test
