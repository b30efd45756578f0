// Parses the SPS, as far as its VUI's field_seq_flag. The Main profiles ignore its extensions.
#include "codec/h265/header_reader.h"
#include "codec/h265/parameter_sets.h"
#include "codec/h265/reference_sets.h"
#include "codec/h265/scaling_lists.h"
#include "codec/h265/set_reader.h"

namespace pxc::h265 {
namespace {

constexpr uint32_t kMaxLongTermCandidates = 32;

void readProfileTierLevel(SetReader& reader, Sps& sps) {
  for (uint8_t& byte : sps.generalProfileTierLevel) byte = reader.readSmallBits(8);
  // A sub-layer may have a profile of 11 bytes, and a level of one.
  uint32_t bytes = 0;
  for (uint32_t i = 0; i < 8 && sps.sps_max_sub_layers_minus1 > 0; ++i) {
    const uint32_t flags = reader.readBits(2);
    if (i < sps.sps_max_sub_layers_minus1) bytes += 11 * (flags >> 1) + (flags & 1);
  }
  reader.readBits(8 * bytes);
}

// Main, Main 10 and Main Still Picture are profiles 1 to 3. A stream may name one only as compatible.
void checkProfile(SetReader& reader, const Sps& sps) {
  const uint32_t profile = sps.generalProfileTierLevel[0] & 31U;
  if ((profile >= 1 && profile <= 3) || (sps.generalProfileTierLevel[1] & 0x70) != 0) return;
  reader.refuseIf(profile == 4 || profile == 5, "has a profile of the range extensions");
  reader.refuseIf(profile == 9 || profile == 11, "has a profile of the screen content coding extensions");
  reader.refuseIf(true, fmt::format("has profile {}", profile));
}

void readFormat(SetReader& reader, PictureFormat& format) {
  const uint32_t chroma = reader.readUe(3);
  reader.refuseIf(chroma != 1, std::array{"is monochrome", "", "is 4:2:2", "is 4:4:4"}.at(chroma));
  const Size coded = format.codedSize = {reader.readUe(UINT16_MAX), reader.readUe(UINT16_MAX)};
  std::array<uint32_t, 4> edges{};
  if (reader.readFlag()) {
    for (uint32_t& edge : edges) edge = 2 * reader.readUe(UINT16_MAX);
  }
  const auto [left, right, top, bottom] = edges;
  reader.require(left + right < coded.width && top + bottom < coded.height);
  format.cropOrigin = {left, top};
  format.croppedSize = {coded.width - left - right, coded.height - top - bottom};

  const uint32_t depth = 8 + reader.readUe(8);
  reader.refuseIf(8 + reader.readUe(8) != depth, "has unequal bit depths for luma and chroma");
  reader.refuseIf(depth != kNv12.bitDepth && depth != kP010.bitDepth,
                  fmt::format("has {} bits a sample", depth));
  format.sampling = depth == kP010.bitDepth ? kP010 : kNv12;
  checkPictureSize(coded);
}

void readOrdering(SetReader& reader, Sps& sps) {
  const bool isForEach = reader.readFlag();
  for (uint32_t i = 0; i <= sps.sps_max_sub_layers_minus1; ++i) {
    SubLayerOrdering& layer = sps.ordering.at(i) = sps.ordering[0];
    if (i > 0 && !isForEach) continue;
    layer = {reader.readSmallUe(kMaxDpbSize - 1), reader.readSmallUe(kMaxDpbSize - 1),
             reader.readUe(UINT32_MAX)};
    // Some encoders give a buffer too small for their own reordering.
    layer.max_dec_pic_buffering_minus1 =
        std::max(layer.max_dec_pic_buffering_minus1, layer.max_num_reorder_pics);
  }
}

// A driver trusts these, so each is held to the range that 7.4.3.2 and A.3 give it.
void readBlockSizes(SetReader& reader, Sps& sps) {
  const uint32_t minCoding = 3U + (sps.log2_min_luma_coding_block_size_minus3 = reader.readSmallUe(3));
  sps.log2_diff_max_min_luma_coding_block_size = reader.readSmallUe(6 - minCoding);
  const uint32_t ctb = sps.ctbLog2Size();
  const uint32_t minTransform =
      2U + (sps.log2_min_luma_transform_block_size_minus2 = reader.readSmallUe(minCoding - 3));
  sps.log2_diff_max_min_luma_transform_block_size = reader.readSmallUe(std::min(ctb, 5U) - minTransform);
  sps.max_transform_hierarchy_depth_inter = reader.readSmallUe(ctb - minTransform);
  sps.max_transform_hierarchy_depth_intra = reader.readSmallUe(ctb - minTransform);
  const auto [width, height] = sps.format.codedSize;
  reader.require(ctb >= 4 && (width | height) % (1U << minCoding) == 0);
}

Pcm readPcm(SetReader& reader, const Sps& sps) {
  const Pcm pcm{reader.readSmallBits(4), reader.readSmallBits(4), reader.readSmallUe(2),
                reader.readSmallUe(2), reader.readFlag()};
  reader.require(std::max(pcm.pcm_sample_bit_depth_luma_minus1, pcm.pcm_sample_bit_depth_chroma_minus1) <
                 sps.format.sampling.bitDepth);
  reader.require(3U + pcm.log2_min_pcm_luma_coding_block_size_minus3 +
                     pcm.log2_diff_max_min_pcm_luma_coding_block_size <=
                 std::min(sps.ctbLog2Size(), 5U));
  return pcm;
}

void readShortTermSets(SetReader& reader, Sps& sps) {
  SliceParams params{.num_short_term_ref_pic_sets = reader.readUe(kMaxShortTermSets)};
  for (uint32_t i = 0; i < params.num_short_term_ref_pic_sets; ++i) {
    HeaderReader setReader(reader, {&params, 1});
    setReader.readShortTermSet(0, i);
    static_cast<NalReader&>(reader) = static_cast<const NalReader&>(setReader);
    sps.shortTermSets.push_back(shortTermSetOf(setReader.header.shortTermSet, sps.shortTermSets));
    params.numDeltaPocs[i] = static_cast<uint32_t>(sps.shortTermSets.back().size());
    reader.require(params.numDeltaPocs[i] < kMaxDpbSize);
    reader.check();
  }
}

// Encoders get the VUI wrong, and decoding does not need it, so a malformed one is ignored. Returns
// field_seq_flag.
bool readVui(NalReader reader, PictureFormat& format) {
  const Vui vui = readVuiStart(reader);
  reader.readFlag();  // neutral_chroma_indication_flag
  const bool hasFields = reader.readFlag();
  if (!reader.isReadOk()) return false;
  format.pixelAspect = vui.pixelAspect;
  format.colour = vui.colour;
  format.chromaLocation = vui.chromaLocation;
  return hasFields;
}

}  // namespace

Sps parseSps(ByteView nalUnit) {
  SetReader reader(nalUnit);
  Sps sps{.nalUnit = {nalUnit.begin(), nalUnit.end()}};
  sps.sps_video_parameter_set_id = reader.readSmallBits(4);
  sps.sps_max_sub_layers_minus1 = reader.readSmallBits(3);
  reader.require(sps.sps_max_sub_layers_minus1 < kMaxSubLayers);
  sps.sps_temporal_id_nesting_flag = reader.readFlag();
  readProfileTierLevel(reader, sps);
  sps.sps_seq_parameter_set_id = reader.readSmallUe(kSpsCount - 1);
  readFormat(reader, sps.format);
  checkProfile(reader, sps);
  sps.log2_max_pic_order_cnt_lsb_minus4 = reader.readSmallUe(12);
  readOrdering(reader, sps);
  readBlockSizes(reader, sps);
  if (reader.readFlag()) sps.scaling = reader.readFlag() ? readScalingLists(reader) : defaultScalingLists();
  sps.amp_enabled_flag = reader.readFlag();
  sps.sample_adaptive_offset_enabled_flag = reader.readFlag();
  if (reader.readFlag()) sps.pcm = readPcm(reader, sps);
  readShortTermSets(reader, sps);
  sps.long_term_ref_pics_present_flag = reader.readFlag();
  if (sps.long_term_ref_pics_present_flag)
    sps.longTermCandidates.resize(reader.readUe(kMaxLongTermCandidates));
  for (LongTermCandidate& candidate : sps.longTermCandidates)
    candidate = {reader.readBits(sps.log2MaxPicOrderCntLsb()), reader.readFlag()};
  sps.sps_temporal_mvp_enabled_flag = reader.readFlag();
  sps.strong_intra_smoothing_enabled_flag = reader.readFlag();
  reader.refuseIf(reader.readFlag() && readVui(reader, sps.format), "is interlaced");
  return sps;
}

}  // namespace pxc::h265
