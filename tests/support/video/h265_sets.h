// Writes the parameter sets and the reference picture sets of a synthetic H.265 stream.
#pragma once

#include "tests/support/video/h265_plan.h"
#include "tests/support/video/h265_writer.h"

namespace pxc::test {

// Every coding unit is a CTB of this side, and its PCM samples have this many bits.
constexpr uint32_t kSyntheticCtbSide = 16;
constexpr uint32_t kSyntheticPcmBits = 2;

struct SyntheticSets {
  static constexpr uint32_t kPpsId = 5;

  // The seed chooses the features.
  SyntheticSets(uint32_t seed, uint32_t pictureCount);

  Bytes config() const;
  // Writes from slice_pic_order_cnt_lsb to the long-term pictures.
  void writeReferences(NalWriter& out, const PlannedPicture& picture) const;

  bool hasTiles;
  bool hasUniformTiles;
  bool hasOutputFlags;
  uint32_t extraHeaderBits;
  uint32_t bitDepth;
  uint32_t lsbBits;
  Size sizeInCtbs;
  std::vector<PlannedPicture> pictures;
  std::vector<h265::ShortTermSet> shortTermSets;

  // Returns where the second column and the second row of tiles begin, in CTBs.
  Point tileCorner() const {
    return hasUniformTiles ? Point{sizeInCtbs.width / 2, sizeInCtbs.height / 2} : Point{17, 5};
  }
};

}  // namespace pxc::test
