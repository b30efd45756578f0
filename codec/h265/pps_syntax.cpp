// Parses the PPS. The Main profiles ignore its extensions.
#include <numeric>

#include "codec/h265/parameter_sets.h"
#include "codec/h265/scaling_lists.h"
#include "codec/h265/set_reader.h"

namespace pxc::h265 {
namespace {

// QpBdOffsetY is 6 for each bit above 8.
int minInitQpMinus26(Sampling sampling) { return -26 - 6 * (sampling.bitDepth - 8); }

void readTiles(SetReader& reader, Pps& pps) {
  pps.num_tile_columns_minus1 = reader.readSmallUe(kMaxTiles.width - 1);
  pps.num_tile_rows_minus1 = reader.readSmallUe(kMaxTiles.height - 1);
  pps.uniform_spacing_flag = reader.readFlag();
  if (!pps.uniform_spacing_flag) {
    pps.columnWidths.resize(pps.num_tile_columns_minus1);
    pps.rowHeights.resize(pps.num_tile_rows_minus1);
  }
  for (uint32_t& width : pps.columnWidths) width = reader.readUe(kMaxPictureSide) + 1;
  for (uint32_t& height : pps.rowHeights) height = reader.readUe(kMaxPictureSide) + 1;
  pps.loop_filter_across_tiles_enabled_flag = reader.readFlag();
}

void readDeblocking(SetReader& reader, Pps& pps) {
  pps.deblocking_filter_override_enabled_flag = reader.readFlag();
  pps.pps_deblocking_filter_disabled_flag = reader.readFlag();
  if (pps.pps_deblocking_filter_disabled_flag) return;
  pps.pps_beta_offset_div2 = reader.readSmallSe(6);
  pps.pps_tc_offset_div2 = reader.readSmallSe(6);
}

bool tilesFit(uint32_t countMinus1, std::span<const uint32_t> sizes, uint32_t ctbs) {
  return countMinus1 < ctbs && std::accumulate(sizes.begin(), sizes.end(), 0U) < ctbs;
}

}  // namespace

Pps parsePps(ByteView nalUnit) {
  SetReader reader(nalUnit);
  Pps pps{.nalUnit = {nalUnit.begin(), nalUnit.end()}};
  pps.pps_pic_parameter_set_id = reader.readSmallUe(kPpsCount - 1);
  pps.pps_seq_parameter_set_id = reader.readSmallUe(kSpsCount - 1);
  pps.dependent_slice_segments_enabled_flag = reader.readFlag();
  pps.output_flag_present_flag = reader.readFlag();
  pps.num_extra_slice_header_bits = reader.readSmallBits(3);
  pps.sign_data_hiding_enabled_flag = reader.readFlag();
  pps.cabac_init_present_flag = reader.readFlag();
  pps.num_ref_idx_l0_default_active_minus1 = reader.readSmallUe(14);
  pps.num_ref_idx_l1_default_active_minus1 = reader.readSmallUe(14);
  pps.init_qp_minus26 = reader.readSmallSe(INT8_MAX);
  pps.constrained_intra_pred_flag = reader.readFlag();
  pps.transform_skip_enabled_flag = reader.readFlag();
  pps.cu_qp_delta_enabled_flag = reader.readFlag();
  if (pps.cu_qp_delta_enabled_flag) pps.diff_cu_qp_delta_depth = reader.readSmallUe(3);
  pps.pps_cb_qp_offset = reader.readSmallSe(12);
  pps.pps_cr_qp_offset = reader.readSmallSe(12);
  pps.pps_slice_chroma_qp_offsets_present_flag = reader.readFlag();
  pps.weighted_pred_flag = reader.readFlag();
  pps.weighted_bipred_flag = reader.readFlag();
  pps.transquant_bypass_enabled_flag = reader.readFlag();
  pps.tiles_enabled_flag = reader.readFlag();
  pps.entropy_coding_sync_enabled_flag = reader.readFlag();
  if (pps.tiles_enabled_flag) readTiles(reader, pps);
  pps.pps_loop_filter_across_slices_enabled_flag = reader.readFlag();
  pps.deblocking_filter_control_present_flag = reader.readFlag();
  if (pps.deblocking_filter_control_present_flag) readDeblocking(reader, pps);
  if (reader.readFlag()) pps.scaling = readScalingLists(reader);
  pps.lists_modification_present_flag = reader.readFlag();
  pps.log2_parallel_merge_level_minus2 = reader.readSmallUe(4);
  pps.slice_segment_header_extension_present_flag = reader.readFlag();
  reader.check();
  return pps;
}

bool fitsSps(const Pps& pps, const Sps& sps) {
  const auto [columns, rows] = sps.sizeInCtbs();
  return tilesFit(pps.num_tile_columns_minus1, pps.columnWidths, columns) &&
         tilesFit(pps.num_tile_rows_minus1, pps.rowHeights, rows) &&
         pps.init_qp_minus26 >= minInitQpMinus26(sps.format.sampling) && pps.init_qp_minus26 <= 25 &&
         pps.diff_cu_qp_delta_depth <= sps.log2_diff_max_min_luma_coding_block_size &&
         pps.log2_parallel_merge_level_minus2 + 2U <= sps.ctbLog2Size();
}

}  // namespace pxc::h265
