// What a video decoder is told of an H.264 picture: progressive, 8 bits and 4:2:0. Clauses are ITU-T H.264's.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "codec/cabac_tables.h"
#include "codec/picture_format.h"

namespace pxc::h264 {

#include "codec/h264/kernels/slice_records.inc"

// The parser refuses the profiles that have any other sampling.
constexpr Sampling kSampling = kNv12;
constexpr uint32_t kMaxReferences = 16;
constexpr uint32_t kMacroblockSide = 16;
// Bounds the check of slice data to about 20 KB of a slice. Noise seldom parses for a tenth of that.
constexpr uint32_t kMaxCheckSteps = 500000;

// Each profile is a superset of the one before, since slice groups and arbitrary slice order are refused.
enum class Profile : uint8_t { Baseline = 66, Main = 77, High = 100 };

constexpr const char* nameOf(Profile profile) {
  return profile == Profile::High ? "High" : profile == Profile::Main ? "Main" : "Baseline";
}

// The lists are in zigzag order, as coded: six of 16 values, then two of 64. The masks have a bit for each
// list.
struct ScalingLists {
  uint16_t present = 0;
  uint16_t useDefault = 0;
  std::array<std::array<uint8_t, 64>, 8> lists{};
};

// A sequence parameter set (7.3.2.1.1).
struct Sps {
  Bytes nalUnit;
  uint32_t seq_parameter_set_id = 0;
  Profile profile_idc{};
  uint32_t constraintSetFlags = 0;  // constraint_set0_flag is bit 7
  uint32_t level_idc = 0;
  std::optional<ScalingLists> scaling{};
  uint32_t log2MaxFrameNum = 0;
  uint32_t pic_order_cnt_type = 0;
  uint32_t log2MaxPicOrderCntLsb = 4;
  bool delta_pic_order_always_zero_flag = false;
  int32_t offset_for_non_ref_pic = 0;
  int32_t offset_for_top_to_bottom_field = 0;
  std::vector<int32_t> offset_for_ref_frame{};
  uint32_t max_num_ref_frames = 0;
  bool gaps_in_frame_num_value_allowed_flag = false;
  Size sizeInMbs{};
  bool direct_8x8_inference_flag = false;

  Point cropOrigin{};
  Size croppedSize{};
  std::optional<Size> pixelAspect{};
  ColourTags colour{};
  uint8_t chromaLocation = 0;
  // How many pictures may precede one that is output earlier. It is inferred if the VUI does not give it.
  uint32_t max_num_reorder_frames = 0;

  Size codedSize() const { return {kMacroblockSide * sizeInMbs.width, kMacroblockSide * sizeInMbs.height}; }
  PictureFormat format() const {
    return {codedSize(), cropOrigin, croppedSize, kSampling, colour, pixelAspect, chromaLocation};
  }
  // The decoder needs a slot for each reference, and one for the current picture.
  uint32_t slotCount() const { return std::max(max_num_ref_frames, 1U) + 1; }
};

// A picture parameter set (7.3.2.2).
struct Pps {
  Bytes nalUnit;
  uint32_t pic_parameter_set_id = 0;
  uint32_t seq_parameter_set_id = 0;
  bool entropy_coding_mode_flag = false;
  bool bottom_field_pic_order_in_frame_present_flag = false;
  std::array<uint32_t, 2> numRefIdxDefaultActive{};
  bool weighted_pred_flag = false;
  uint32_t weighted_bipred_idc = 0;
  int32_t pic_init_qp_minus26 = 0;
  int32_t pic_init_qs_minus26 = 0;
  int32_t chroma_qp_index_offset = 0;
  int32_t second_chroma_qp_index_offset = 0;
  bool deblocking_filter_control_present_flag = false;
  bool constrained_intra_pred_flag = false;
  bool redundant_pic_cnt_present_flag = false;
  bool transform_8x8_mode_flag = false;
  std::optional<ScalingLists> scaling{};
};

// TopFieldOrderCnt and BottomFieldOrderCnt.
using FieldOrderCnts = std::array<int32_t, 2>;

struct Reference {
  uint32_t slot = 0;
  uint32_t number = 0;  // FrameNum, or LongTermFrameIdx for a long-term reference
  FieldOrderCnts fieldOrderCnts{};
  bool isLongTerm = false;
  bool exists = true;   // false for a "non-existing" frame, which only fills a gap in frame_num
  bool isLost = false;  // the SPS allows no gaps, so later pictures may be predicted from this one
};

struct CodedPicture {
  // A parameter set is replaced, never changed, so equal pointers mean equal sets.
  std::shared_ptr<const Sps> sps;
  std::shared_ptr<const Pps> pps;
  bool isIdr = false;
  bool isIntra = false;
  bool isReference = false;
  bool hasBSlices = false;
  uint32_t frame_num = 0;
  uint32_t idr_pic_id = 0;
  FieldOrderCnts fieldOrderCnts{};
  Reference asReference{};  // this picture as later pictures will refer to it
  std::vector<Reference> references{};
};

}  // namespace pxc::h264
