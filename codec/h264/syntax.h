// What a video decoder is told of an H.264 picture: progressive, 8 bits and 4:2:0. Clauses are ITU-T H.264's.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "codec/picture_format.h"

namespace pxc::h264 {

using uint = uint32_t;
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
  Bytes unit;
  uint32_t id = 0;
  Profile profile{};
  uint32_t constraints = 0;  // constraint_set0_flag is bit 7
  uint32_t level = 0;
  std::optional<ScalingLists> scaling{};
  uint32_t frameNumberBits = 0;
  uint32_t orderType = 0;
  uint32_t orderBits = 4;
  bool orderDeltaIsZero = false;
  int32_t nonReferenceOffset = 0;
  int32_t bottomFieldOffset = 0;
  std::vector<int32_t> referenceOffsets{};
  uint32_t referenceCount = 0;
  bool allowsGaps = false;
  Size macroblocks{};
  bool infersDirect8x8 = false;

  Point cropOrigin{};
  Size croppedSize{};
  std::optional<Size> pixelAspect{};
  ColourTags colour{};
  // The VUI gives this. Without it, it is the most that the level allows.
  uint32_t reorderDepth = 0;

  Size codedSize() const {
    return {kMacroblockSide * macroblocks.width, kMacroblockSide * macroblocks.height};
  }
  PictureFormat format() const {
    return {codedSize(), cropOrigin, croppedSize, kSampling, colour, pixelAspect};
  }
  // The decoder needs a slot for each reference, and one for the current picture.
  uint32_t slotCount() const { return std::max(referenceCount, 1U) + 1; }
};

// A picture parameter set (7.3.2.2).
struct Pps {
  Bytes unit;
  uint32_t id = 0;
  uint32_t spsId = 0;
  bool usesCabac = false;
  bool hasBottomOrder = false;
  std::array<uint32_t, 2> referenceCounts{};
  bool weighsP = false;
  uint32_t weightingOfB = 0;
  int32_t quantiserOffset = 0;
  int32_t switchingQuantiserOffset = 0;
  std::array<int32_t, 2> chromaQuantiserOffsets{};
  bool controlsDeblocking = false;
  bool constrainsIntra = false;
  bool hasRedundantCount = false;
  bool transforms8x8 = false;
  std::optional<ScalingLists> scaling{};
};

// TopFieldOrderCnt and BottomFieldOrderCnt.
using Order = std::array<int32_t, 2>;

struct Reference {
  uint32_t slot = 0;
  uint32_t number = 0;  // FrameNum, or LongTermFrameIdx for a long-term reference
  Order order{};
  bool isLongTerm = false;
  bool exists = true;  // false for a "non-existing" frame, which only fills a gap in frame_num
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
  uint32_t frameNumber = 0;
  uint32_t idrId = 0;
  Order order{};
  Reference itself{};  // this picture as later pictures will refer to it
  std::vector<Reference> references{};
};

}  // namespace pxc::h264
