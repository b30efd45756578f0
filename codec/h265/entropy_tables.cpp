// The numbers are those of ITU-T H.265's tables, for I slices.
#include "codec/h265/entropy_tables.h"

namespace pxc::h265 {
namespace {

using InitValues = std::initializer_list<int>;

constexpr InitValues kLastPrefixInit = {110, 110, 124, 125, 140, 153, 125, 127, 140,
                                        109, 111, 143, 127, 111, 79,  108, 123, 63};
constexpr InitValues kSigCoeffInit = {111, 111, 125, 110, 110, 94,  124, 108, 124, 107, 125, 141, 179, 153,
                                      125, 107, 125, 141, 179, 153, 125, 107, 125, 141, 179, 153, 125, 140,
                                      139, 182, 182, 152, 136, 152, 136, 153, 136, 139, 111, 136, 139, 111};
constexpr InitValues kGreater1Init = {140, 92,  137, 138, 140, 152, 138, 139, 153, 74,  149, 92,
                                      139, 107, 122, 152, 140, 179, 166, 182, 140, 227, 122, 197};
constexpr std::array<uint8_t, 16> kCtxIdxMap = {0, 1, 4, 5, 2, 3, 4, 5, 6, 6, 8, 8, 7, 7, 8, 8};

// This is 9.3.2.2.
void placeContexts(std::vector<uint32_t>& words) {
  const auto place = [&](uint32_t context, InitValues values) {
    for (const int value : values)
      words[kContextInitAt + context++] = contextInitOf(value / 16 * 5 - 45, value % 16 * 8 - 16);
  };
  place(kSaoMergeContext, {153});
  place(kSaoTypeContext, {200});
  place(kSplitCuContexts, {139, 141, 157});
  place(kTransquantBypassContext, {154});
  place(kPartModeContext, {184});
  place(kPrevIntraLumaPredContext, {184});
  place(kIntraChromaPredModeContext, {63});
  place(kSplitTransformContexts, {153, 138, 138});
  place(kCbfLumaContexts, {111, 141});
  place(kCbfChromaContexts, {94, 138, 182, 154});
  place(kCuQpDeltaContexts, {154, 154});
  place(kTransformSkipContexts, {139, 139});
  place(kLastXContexts, kLastPrefixInit);
  place(kLastYContexts, kLastPrefixInit);
  place(kCodedSubBlockContexts, {91, 171, 134, 141});
  place(kSigCoeffContexts, kSigCoeffInit);
  place(kGreater1Contexts, kGreater1Init);
  place(kGreater2Contexts, {138, 153, 136, 167, 152, 152});
}

// The scans are up-right diagonal, horizontal and vertical (6.5.3 to 6.5.5).
void placeScanOrder(std::span<uint32_t> words, uint32_t side, uint32_t scanIdx) {
  std::vector<uint32_t> positions(size_t{side} * side);
  for (uint32_t i = 0; i < positions.size(); ++i) positions[i] = i % side + 8 * (i / side);
  std::ranges::sort(positions, {}, [&](uint32_t position) {
    const uint32_t x = position % 8;
    const uint32_t y = position / 8;
    return std::array{std::pair(x + y, x), std::pair(y, x), std::pair(x, y)}.at(scanIdx);
  });
  for (uint32_t i = 0; i < positions.size(); ++i) {
    words[i] |= positions[i];
    words[positions[i]] |= i << 8;
  }
}

std::vector<uint32_t> layOutTables() {
  std::vector<uint32_t> words = cabacTables(kCtxIdxMapAt + kCtxIdxMap.size());
  placeContexts(words);
  for (uint32_t i = 0; i < 3 * 4; ++i)
    placeScanOrder(std::span(words).subspan(kScanOrdersAt + 64 * i), 1U << i / 3, i % 3);
  std::ranges::copy(kCtxIdxMap, &words[kCtxIdxMapAt]);
  return words;
}

// This is 6.5.1. `sizes` is empty if the spacing is uniform.
void placeTiles(std::span<uint32_t> boundaries, uint32_t count, std::span<const uint32_t> sizes,
                uint32_t ctbs) {
  for (uint32_t i = 1; i <= count; ++i)
    boundaries[i] = i <= sizes.size() ? boundaries[i - 1] + sizes[i - 1] : i * ctbs / count;
}

uint32_t flagOf(bool flag) { return flag ? 1 : 0; }

}  // namespace

std::span<const uint32_t> entropyTables() {
  static const std::vector<uint32_t> kWords = layOutTables();
  return kWords;
}

SliceDataParams dataParamsOf(const Sps& sps, const Pps& pps) {
  static_assert(8 * kMaxCbColumns == kMaxPictureSide);
  const uint32_t minTbLog2Size = sps.log2_min_luma_transform_block_size_minus2 + 2U;
  SliceDataParams params{
      .width = sps.format.codedSize.width,
      .height = sps.format.codedSize.height,
      .bitDepth = sps.format.sampling.bitDepth,
      .ctbLog2Size = sps.ctbLog2Size(),
      .minCbLog2Size = sps.log2_min_luma_coding_block_size_minus3 + 3U,
      .minTbLog2Size = minTbLog2Size,
      .maxTbLog2Size = minTbLog2Size + sps.log2_diff_max_min_luma_transform_block_size,
      .max_transform_hierarchy_depth_intra = sps.max_transform_hierarchy_depth_intra,
      .sample_adaptive_offset_enabled_flag = flagOf(sps.sample_adaptive_offset_enabled_flag),
      .sps_temporal_mvp_enabled_flag = flagOf(sps.sps_temporal_mvp_enabled_flag),
      .initQp = 26 + pps.init_qp_minus26,
      .sign_data_hiding_enabled_flag = flagOf(pps.sign_data_hiding_enabled_flag),
      .transform_skip_enabled_flag = flagOf(pps.transform_skip_enabled_flag),
      .cu_qp_delta_enabled_flag = flagOf(pps.cu_qp_delta_enabled_flag),
      .log2MinCuQpDeltaSize = sps.ctbLog2Size() - pps.diff_cu_qp_delta_depth,
      .pps_slice_chroma_qp_offsets_present_flag = flagOf(pps.pps_slice_chroma_qp_offsets_present_flag),
      .transquant_bypass_enabled_flag = flagOf(pps.transquant_bypass_enabled_flag),
      .tiles_enabled_flag = flagOf(pps.tiles_enabled_flag),
      .entropy_coding_sync_enabled_flag = flagOf(pps.entropy_coding_sync_enabled_flag),
      .pps_loop_filter_across_slices_enabled_flag = flagOf(pps.pps_loop_filter_across_slices_enabled_flag),
      .deblocking_filter_override_enabled_flag = flagOf(pps.deblocking_filter_override_enabled_flag),
      .pps_deblocking_filter_disabled_flag = flagOf(pps.pps_deblocking_filter_disabled_flag),
      .slice_segment_header_extension_present_flag = flagOf(pps.slice_segment_header_extension_present_flag),
      .tileColumns = pps.num_tile_columns_minus1 + 1U,
      .tileRows = pps.num_tile_rows_minus1 + 1U,
      .maxSteps = kMaxCheckSteps};
  if (const std::optional<Pcm>& pcm = sps.pcm) {
    params.log2MinIpcmCbSize = pcm->log2_min_pcm_luma_coding_block_size_minus3 + 3U;
    params.log2MaxIpcmCbSize = params.log2MinIpcmCbSize + pcm->log2_diff_max_min_pcm_luma_coding_block_size;
    params.pcmBitsForTwoPixels =
        2 * (pcm->pcm_sample_bit_depth_luma_minus1 + 1U) + pcm->pcm_sample_bit_depth_chroma_minus1 + 1U;
  }
  placeTiles(params.colBd, params.tileColumns, pps.columnWidths, sps.sizeInCtbs().width);
  placeTiles(params.rowBd, params.tileRows, pps.rowHeights, sps.sizeInCtbs().height);
  return params;
}

}  // namespace pxc::h265
