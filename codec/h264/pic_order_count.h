// Derives picture order counts (8.2.1).
#pragma once

#include "codec/h264/syntax.h"

namespace pxc::h264 {

inline std::span<const Mmco> mmcosOf(const SliceHeader& header) { return {header.mmcos, header.mmcoCount}; }

// After MMCO 5, a picture counts as having frame_num 0 and picture order count 0.
inline bool hasMmco5(const SliceHeader& header) {
  return std::ranges::any_of(mmcosOf(header), [](const Mmco& mmco) {
    return mmco.memory_management_control_operation == kMmcoReset;
  });
}

inline int32_t picOrderCntOf(FieldOrderCnts fieldOrderCnts) {
  return std::min(fieldOrderCnts[0], fieldOrderCnts[1]);
}
// Returns a picture's order counts as they stand after its MMCO 5.
FieldOrderCnts rebasedAfterMmco5(FieldOrderCnts fieldOrderCnts);

class PicOrderCounter {
 public:
  // Call it for every picture, in decoding order. A new counter can start at any picture, as at an IDR one.
  FieldOrderCnts next(const Sps& sps, const SliceHeader& header);

 private:
  int64_t picOrderCntMsb(const Sps& sps, const SliceHeader& header) const;

  // These are from the previous reference picture, for pic_order_cnt_type 0.
  int64_t prevMsb_ = 0;
  std::optional<int64_t> prevLsb_;
  // These are from the previous picture, for pic_order_cnt_type 1 and 2.
  int64_t frameNumOffset_ = 0;
  uint32_t prevFrameNum_ = 0;
};

}  // namespace pxc::h264
