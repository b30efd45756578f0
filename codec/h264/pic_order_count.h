// Each picture's place in the order of showing (8.2.1).
#pragma once

#include "codec/h264/syntax.h"

namespace pxc::h264 {

inline std::span<const MarkingStep> stepsOf(const SliceHeader& header) {
  return {header.steps, header.stepCount};
}

// Such a picture then counts as number 0, at order 0.
inline bool forgetsAll(const SliceHeader& header) {
  return std::ranges::any_of(stepsOf(header),
                             [](const MarkingStep& step) { return step.operation == kForgetAll; });
}

inline int32_t placeOf(Order order) { return std::min(order[0], order[1]); }
// The order of a picture after it has forgotten all others.
Order fromZero(Order order);

class OrderCounter {
 public:
  // Takes every picture. A new counter starts from any picture, as it would from an IDR one.
  Order next(const Sps& sps, const SliceHeader& header);

 private:
  int64_t highPart(const Sps& sps, const SliceHeader& header) const;

  // Of the latest reference, for type 0.
  int64_t high_ = 0;
  std::optional<int64_t> low_;
  // Of the latest picture, for the others.
  int64_t frameOffset_ = 0;
  uint32_t frameNumber_ = 0;
};

}  // namespace pxc::h264
