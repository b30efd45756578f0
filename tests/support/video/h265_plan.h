// A valid random structure of H.265 pictures and references, with what x265 never writes.
#pragma once

#include "codec/h265/nal_units.h"

namespace pxc::test {

struct PlannedLongTerm {
  int32_t picOrderCnt;
  bool isUsed;
  bool needsMsb;
};

struct PlannedPicture {
  uint32_t nalType;
  uint32_t temporalId = 0;
  int32_t picOrderCnt = 0;
  bool endsSequence = false;
  h265::ShortTermSet shortTerm{};
  std::vector<PlannedLongTerm> longTerm{};  // the latest first

  bool isIrap() const { return nalType >= h265::kNalBlaWLp; }
  uint32_t usedCount() const {
    return static_cast<uint32_t>(std::ranges::count(shortTerm, true, &h265::DeltaPoc::isUsed) +
                                 std::ranges::count(longTerm, true, &PlannedLongTerm::isUsed));
  }
};

constexpr uint32_t kMaxPlannedReferences = 5;

// Returns at least that many pictures, in decoding order. No more than one precedes another that is output
// earlier.
std::vector<PlannedPicture> planPictures(uint32_t seed, uint32_t count, uint32_t maxPicOrderCntLsb);

}  // namespace pxc::test
