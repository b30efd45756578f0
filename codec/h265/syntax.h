// What a video decoder is told of an H.265 picture in the Main or the Main 10 profile. Clauses are ITU-T
// H.265's.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "codec/cabac_tables.h"
#include "codec/picture_format.h"
#include "codec/vui.h"

namespace pxc::h265 {

#include "codec/h265/kernels/slice_records.inc"

constexpr uint32_t kMaxSubLayers = 7;
// The levels' limits on NumPicTotalCurr and on tiles (A.4).
constexpr uint32_t kMaxCurrentReferences = 8;
constexpr Size kMaxTiles = {20, 22};
// Bounds the check of slice data to about 80 KB of a slice. Without wavefronts, one wrong key in ten lasts
// for a quarter of that.
constexpr uint32_t kMaxCheckSteps = 2000000;

// Every list in full, in up-right diagonal order as coded, by sizeId and matrixId. The lists of sizeId 0 have
// 16 values. sizeId 3 has two lists, for intra and for inter luma.
struct ScalingLists {
  std::array<std::array<std::array<uint8_t, 64>, 6>, 4> lists{};
  std::array<std::array<uint8_t, 6>, 4> dc{};  // for sizeId 2 and 3
};

struct DeltaPoc {
  int32_t delta;
  bool isUsed;  // by the current picture
};

// A short-term reference picture set (7.4.8): the negative deltas and then the positive, the nearest first.
using ShortTermSet = std::vector<DeltaPoc>;

struct LongTermCandidate {
  uint32_t lt_ref_pic_poc_lsb_sps;
  bool used_by_curr_pic_lt_sps_flag;
};

struct SubLayerOrdering {
  uint8_t max_dec_pic_buffering_minus1 = 0;
  uint8_t max_num_reorder_pics = 0;
  uint32_t max_latency_increase_plus1 = 0;
};

struct Pcm {
  uint8_t pcm_sample_bit_depth_luma_minus1 = 0;
  uint8_t pcm_sample_bit_depth_chroma_minus1 = 0;
  uint8_t log2_min_pcm_luma_coding_block_size_minus3 = 0;
  uint8_t log2_diff_max_min_pcm_luma_coding_block_size = 0;
  bool pcm_loop_filter_disabled_flag = false;
};

// Decoding needs nothing from a video parameter set. It is kept for files and for other decoders.
struct Vps {
  Bytes nalUnit;
  uint8_t vps_video_parameter_set_id = 0;
};

// A sequence parameter set (7.3.2.2).
struct Sps {
  Bytes nalUnit;
  uint8_t sps_video_parameter_set_id = 0;
  uint8_t sps_max_sub_layers_minus1 = 0;
  bool sps_temporal_id_nesting_flag = false;
  // The bytes of profile_tier_level() from general_profile_space to general_level_idc.
  std::array<uint8_t, 12> generalProfileTierLevel{};
  uint8_t sps_seq_parameter_set_id = 0;
  PictureFormat format{};
  uint8_t log2_max_pic_order_cnt_lsb_minus4 = 0;
  std::array<SubLayerOrdering, kMaxSubLayers> ordering{};
  uint8_t log2_min_luma_coding_block_size_minus3 = 0;
  uint8_t log2_diff_max_min_luma_coding_block_size = 0;
  uint8_t log2_min_luma_transform_block_size_minus2 = 0;
  uint8_t log2_diff_max_min_luma_transform_block_size = 0;
  uint8_t max_transform_hierarchy_depth_inter = 0;
  uint8_t max_transform_hierarchy_depth_intra = 0;
  std::optional<ScalingLists> scaling{};  // empty unless scaling_list_enabled_flag is set
  bool amp_enabled_flag = false;
  bool sample_adaptive_offset_enabled_flag = false;
  std::optional<Pcm> pcm{};
  std::vector<ShortTermSet> shortTermSets{};
  bool long_term_ref_pics_present_flag = false;
  std::vector<LongTermCandidate> longTermCandidates{};
  bool sps_temporal_mvp_enabled_flag = false;
  bool strong_intra_smoothing_enabled_flag = false;

  uint32_t log2MaxPicOrderCntLsb() const { return log2_max_pic_order_cnt_lsb_minus4 + 4U; }
  uint32_t ctbLog2Size() const {
    return log2_min_luma_coding_block_size_minus3 + 3U + log2_diff_max_min_luma_coding_block_size;
  }
  Size sizeInCtbs() const {
    const uint32_t side = 1U << ctbLog2Size();
    return {(format.codedSize.width + side - 1) / side, (format.codedSize.height + side - 1) / side};
  }
  // Every sub-layer is decoded.
  const SubLayerOrdering& highestOrdering() const { return ordering.at(sps_max_sub_layers_minus1); }
  // The decoder needs a slot for each reference, and one for the current picture.
  uint32_t slotCount() const {
    return std::max<uint32_t>(highestOrdering().max_dec_pic_buffering_minus1, 1) + 1;
  }
};

// A picture parameter set (7.3.2.3).
struct Pps {
  Bytes nalUnit;
  uint8_t pps_pic_parameter_set_id = 0;
  uint8_t pps_seq_parameter_set_id = 0;
  bool dependent_slice_segments_enabled_flag = false;
  bool output_flag_present_flag = false;
  uint8_t num_extra_slice_header_bits = 0;
  bool sign_data_hiding_enabled_flag = false;
  bool cabac_init_present_flag = false;
  uint8_t num_ref_idx_l0_default_active_minus1 = 0;
  uint8_t num_ref_idx_l1_default_active_minus1 = 0;
  int8_t init_qp_minus26 = 0;
  bool constrained_intra_pred_flag = false;
  bool transform_skip_enabled_flag = false;
  bool cu_qp_delta_enabled_flag = false;
  uint8_t diff_cu_qp_delta_depth = 0;
  int8_t pps_cb_qp_offset = 0;
  int8_t pps_cr_qp_offset = 0;
  bool pps_slice_chroma_qp_offsets_present_flag = false;
  bool weighted_pred_flag = false;
  bool weighted_bipred_flag = false;
  bool transquant_bypass_enabled_flag = false;
  bool tiles_enabled_flag = false;
  bool entropy_coding_sync_enabled_flag = false;
  uint8_t num_tile_columns_minus1 = 0;
  uint8_t num_tile_rows_minus1 = 0;
  bool uniform_spacing_flag = true;
  // In CTBs, for all but the last column and row. They are empty with uniform spacing.
  std::vector<uint32_t> columnWidths{};
  std::vector<uint32_t> rowHeights{};
  bool loop_filter_across_tiles_enabled_flag = true;
  bool pps_loop_filter_across_slices_enabled_flag = false;
  bool deblocking_filter_control_present_flag = false;
  bool deblocking_filter_override_enabled_flag = false;
  bool pps_deblocking_filter_disabled_flag = false;
  int8_t pps_beta_offset_div2 = 0;
  int8_t pps_tc_offset_div2 = 0;
  std::optional<ScalingLists> scaling{};
  bool lists_modification_present_flag = false;
  uint8_t log2_parallel_merge_level_minus2 = 0;
  bool slice_segment_header_extension_present_flag = false;
};

struct Reference {
  uint32_t slot = 0;
  int32_t picOrderCnt = 0;
  bool isLongTerm = false;
};

// The slots of the pictures that the current one may be predicted from (8.3.2). A lost picture has the slot
// of the one that stands in for it.
struct CurrentSets {
  std::vector<uint32_t> stCurrBefore{};
  std::vector<uint32_t> stCurrAfter{};
  std::vector<uint32_t> ltCurr{};
};

struct CodedPicture {
  // A parameter set is replaced, never changed, so equal pointers mean equal sets.
  std::shared_ptr<const Sps> sps;
  std::shared_ptr<const Pps> pps;
  bool isIrap = false;
  bool isIdr = false;
  bool short_term_ref_pic_set_sps_flag = false;
  uint32_t headerSize = 0;  // the bytes of its first NAL unit that hold the fields of SliceHeader
  // These two let a decoder skip the set in each slice header.
  uint32_t shortTermSetBits = 0;
  uint32_t numDeltaPocsOfRefRpsIdx = 0;
  Reference asReference{};  // this picture as later pictures will refer to it
  // Every picture that this one or a later one needs, each in a slot of its own.
  std::vector<Reference> references{};
  CurrentSets current{};
};

}  // namespace pxc::h265
