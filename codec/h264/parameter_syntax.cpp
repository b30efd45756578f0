// Parses the SPS, its VUI (annex E), and the PPS.
#include "codec/h264/nal_units.h"
#include "codec/h264/parameter_sets.h"
#include "codec/nal_reader.h"
#include "codec/vui.h"

namespace pxc::h264 {
namespace {

constexpr uint32_t kAnyUnsigned = UINT32_MAX;
constexpr uint32_t kAnySigned = INT32_MAX;

// Table A-1: each MaxDpbMbs, after the highest level_idc that has it.
constexpr std::array<std::pair<uint32_t, uint32_t>, 12> kMaxDpbMbs = {{{10, 396},
                                                                       {11, 900},
                                                                       {20, 2376},
                                                                       {21, 4752},
                                                                       {30, 8100},
                                                                       {31, 18000},
                                                                       {32, 20480},
                                                                       {41, 32768},
                                                                       {42, 34816},
                                                                       {50, 110400},
                                                                       {52, 184320},
                                                                       {255, 696320}}};

NalReader readerOf(ByteView nalUnit) {
  NalReader reader(nalUnit);
  reader.require(nalUnit.size() <= kMaxParameterSetSize && !reader.readFlag());
  reader.readBits(7);
  return reader;
}

void checkRead(NalReader& reader) {
  if (!reader.isReadOk()) fail(PXC_ERROR_FORMAT, "an H.264 parameter set is malformed");
}

void refuseIf(bool condition, NalReader& reader, std::string_view what) {
  checkRead(reader);
  if (!condition) return;
  fail(PXC_ERROR_UNSUPPORTED,
       "the video {}, and pixelcrypt takes only progressive 8-bit 4:2:0 H.264 in the Baseline, Main and High "
       "profiles",
       what);
}

ScalingLists readScalingLists(NalReader& reader, uint32_t count) {
  ScalingLists scaling;
  for (uint32_t list = 0; list < count; ++list) {
    if (!reader.readFlag()) continue;
    const auto bit = static_cast<uint16_t>(1 << list);
    scaling.present |= bit;
    uint8_t last = 8;
    uint8_t next = 8;
    for (size_t i = 0; i < (list < 6 ? 16 : 64); ++i) {
      if (next != 0) next = static_cast<uint8_t>(last + reader.readSe(128));
      if (next == 0 && i == 0) scaling.useDefault |= bit;
      last = scaling.lists[list][i] = next != 0 ? next : last;
    }
  }
  return scaling;
}

void readProfile(NalReader& reader, Sps& sps) {
  const uint32_t profile = reader.readBits(8);
  sps.profile_idc = static_cast<Profile>(profile);
  sps.constraintSetFlags = reader.readBits(8);
  sps.level_idc = reader.readBits(8);
  sps.seq_parameter_set_id = reader.readUe(31);
  if (sps.profile_idc == Profile::Baseline || sps.profile_idc == Profile::Main) return;
  refuseIf(profile == 88, reader, "has the Extended profile");

  const uint32_t chroma = reader.readUe(3);
  refuseIf(chroma != 1, reader, std::array{"is monochrome", "", "is 4:2:2", "is 4:4:4"}.at(chroma));
  const uint32_t extraBits = std::max(reader.readUe(6), reader.readUe(6));
  refuseIf(extraBits != 0, reader, fmt::format("has {} bits a sample", 8 + extraBits));
  refuseIf(reader.readFlag(), reader, "is lossless");
  refuseIf(sps.profile_idc != Profile::High, reader, fmt::format("has profile {}", profile));
  if (reader.readFlag()) sps.scaling = readScalingLists(reader, 8);
}

void readPicOrderCntParams(NalReader& reader, Sps& sps) {
  sps.pic_order_cnt_type = reader.readUe(2);
  if (sps.pic_order_cnt_type == 0) sps.log2MaxPicOrderCntLsb = reader.readUe(12) + 4;
  if (sps.pic_order_cnt_type != 1) return;
  sps.delta_pic_order_always_zero_flag = reader.readFlag();
  sps.offset_for_non_ref_pic = reader.readSe(kAnySigned);
  sps.offset_for_top_to_bottom_field = reader.readSe(kAnySigned);
  sps.offset_for_ref_frame.resize(reader.readUe(255));
  for (int32_t& offset : sps.offset_for_ref_frame) offset = reader.readSe(kAnySigned);
}

void readCropping(NalReader& reader, Sps& sps) {
  std::array<uint32_t, 4> edges{};
  if (reader.readFlag()) {
    for (uint32_t& edge : edges) edge = 2 * reader.readUe(kMaxPictureSide);
  }
  const auto [left, right, top, bottom] = edges;
  const Size coded = sps.codedSize();
  reader.require(left + right < coded.width && top + bottom < coded.height);
  sps.cropOrigin = {left, top};
  sps.croppedSize = {coded.width - left - right, coded.height - top - bottom};
}

// Returns whether hrd_parameters were present.
bool skipHrdParameters(NalReader& reader) {
  if (!reader.readFlag()) return false;
  uint32_t left = reader.readUe(31) + 1;
  for (reader.readBits(8); left > 0; --left) {
    reader.readUe(kAnyUnsigned);
    reader.readUe(kAnyUnsigned);
    reader.readFlag();
  }
  reader.readBits(20);
  return true;
}

// Encoders get the VUI wrong, and decoding does not need it, so an error in it is ignored.
void readVui(NalReader reader, Sps& sps) {
  const Vui vui = readVuiStart(reader);
  sps.pixelAspect = vui.pixelAspect;
  sps.colour = vui.colour;
  sps.chromaLocation = vui.chromaLocation;
  if (reader.readFlag()) {  // timing_info_present_flag
    for (const uint32_t bits : {32, 32, 1}) reader.readBits(bits);
  }
  const bool hasNalHrd = skipHrdParameters(reader);
  if (skipHrdParameters(reader) || hasNalHrd) reader.readFlag();
  reader.readFlag();
  if (!reader.readFlag()) return;
  reader.readFlag();
  for (int limit = 0; limit < 4; ++limit) reader.readUe(kAnyUnsigned);
  const uint32_t depth = reader.readUe(kMaxReferences);
  if (reader.isReadOk()) sps.max_num_reorder_frames = depth;
}

uint32_t inferredMaxNumReorderFrames(const Sps& sps) {
  if (sps.pic_order_cnt_type == 2) return 0;
  const auto* level =
      std::ranges::find_if(kMaxDpbMbs, [&](const auto& row) { return sps.level_idc <= row.first; });
  return std::clamp(level->second / (sps.sizeInMbs.width * sps.sizeInMbs.height), sps.max_num_ref_frames,
                    kMaxReferences);
}

}  // namespace

Sps parseSps(ByteView nalUnit) {
  NalReader reader = readerOf(nalUnit);
  Sps sps{.nalUnit = {nalUnit.begin(), nalUnit.end()}};
  readProfile(reader, sps);
  sps.log2MaxFrameNum = reader.readUe(12) + 4;
  readPicOrderCntParams(reader, sps);
  sps.max_num_ref_frames = reader.readUe(kMaxReferences);
  sps.gaps_in_frame_num_value_allowed_flag = reader.readFlag();
  sps.sizeInMbs = {reader.readUe(UINT16_MAX) + 1, reader.readUe(UINT16_MAX) + 1};
  refuseIf(!reader.readFlag(), reader, "is interlaced");
  checkPictureSize(sps.codedSize());
  sps.direct_8x8_inference_flag = reader.readFlag();
  readCropping(reader, sps);
  sps.max_num_reorder_frames = inferredMaxNumReorderFrames(sps);
  if (reader.readFlag()) readVui(reader, sps);
  checkRead(reader);
  return sps;
}

Pps parsePps(ByteView nalUnit) {
  NalReader reader = readerOf(nalUnit);
  Pps pps{.nalUnit = {nalUnit.begin(), nalUnit.end()}};
  pps.pic_parameter_set_id = reader.readUe(kPpsCount - 1);
  pps.seq_parameter_set_id = reader.readUe(31);
  pps.entropy_coding_mode_flag = reader.readFlag();
  pps.bottom_field_pic_order_in_frame_present_flag = reader.readFlag();
  refuseIf(reader.readUe(7) != 0, reader, "has slice groups, which Vulkan's decoders lack");
  for (uint32_t& count : pps.numRefIdxDefaultActive) count = reader.readUe(31) + 1;
  pps.weighted_pred_flag = reader.readFlag();
  pps.weighted_bipred_idc = reader.readBits(2);
  reader.require(pps.weighted_bipred_idc < 3);
  pps.pic_init_qp_minus26 = reader.readSe(26);
  pps.pic_init_qs_minus26 = reader.readSe(26);
  pps.chroma_qp_index_offset = pps.second_chroma_qp_index_offset = reader.readSe(12);
  pps.deblocking_filter_control_present_flag = reader.readFlag();
  pps.constrained_intra_pred_flag = reader.readFlag();
  pps.redundant_pic_cnt_present_flag = reader.readFlag();
  checkRead(reader);
  if (reader.moreRbspData()) {
    pps.transform_8x8_mode_flag = reader.readFlag();
    if (reader.readFlag()) pps.scaling = readScalingLists(reader, pps.transform_8x8_mode_flag ? 8 : 6);
    pps.second_chroma_qp_index_offset = reader.readSe(12);
    checkRead(reader);
  }
  return pps;
}

}  // namespace pxc::h264
