// Derives picture order counts (8.2.1).
#pragma once

#include "codec/h264/syntax.h"

namespace pxc::h264 {

inline std::span<const MarkingStep> stepsOf(const SliceHeader& header) {
  return {header.steps, header.stepCount};
}

// After MMCO 5, a picture counts as having frame_num 0 and picture order count 0.
inline bool forgetsAll(const SliceHeader& header) {
  return std::ranges::any_of(stepsOf(header),
                             [](const MarkingStep& step) { return step.operation == kForgetAll; });
}

inline int32_t placeOf(Order order) { return std::min(order[0], order[1]); }
// Returns a picture's order counts as they stand after its MMCO 5.
Order fromZero(Order order);

class OrderCounter {
 public:
  // Call it for every picture, in decoding order. A new counter can start at any picture, as at an IDR one.
  Order next(const Sps& sps, const SliceHeader& header);

 private:
  int64_t highPart(const Sps& sps, const SliceHeader& header) const;

  // These are from the previous reference picture, for pic_order_cnt_type 0.
  int64_t high_ = 0;
  std::optional<int64_t> low_;
  // These are from the previous picture, for pic_order_cnt_type 1 and 2.
  int64_t frameOffset_ = 0;
  uint32_t frameNumber_ = 0;
};

}  // namespace pxc::h264
