#include "codec/h264/pic_order_count.h"

#include <numeric>

namespace pxc::h264 {
namespace {

// A valid stream's order counts fit in 32 bits. Unsigned arithmetic lets an invalid stream's wrap safely.
uint32_t wrapped(int64_t value) { return static_cast<uint32_t>(value); }

Order orderFrom(uint32_t top, uint32_t bottom) {
  return {static_cast<int32_t>(top), static_cast<int32_t>(bottom)};
}

uint32_t expectedInCycle(const Sps& sps, int64_t frame, bool isReference) {
  const std::vector<int32_t>& offsets = sps.referenceOffsets;
  const uint32_t own = isReference ? 0 : sps.nonReferenceOffset;
  const int64_t before = frame - (isReference ? 1 : 2);
  if (offsets.empty() || before < 0) return own;
  const auto sumOf = [&](int64_t count) {
    return wrapped(std::accumulate(offsets.begin(), offsets.begin() + count, int64_t{0}));
  };
  const int64_t cycle = std::ssize(offsets);
  return own + wrapped(before / cycle) * sumOf(cycle) + sumOf(before % cycle + 1);
}

}  // namespace

Order fromZero(Order order) {
  return orderFrom(wrapped(order[0]) - placeOf(order), wrapped(order[1]) - placeOf(order));
}

int64_t OrderCounter::highPart(const Sps& sps, const SliceHeader& header) const {
  const int64_t range = int64_t{1} << sps.orderBits;
  const int64_t change = header.orderLow - low_.value_or(header.orderLow);
  return high_ + (change <= -range / 2 ? range : change > range / 2 ? -range : 0);
}

Order OrderCounter::next(const Sps& sps, const SliceHeader& header) {
  const bool isReference = header.isReference != 0;
  if (header.isIdr != 0) {
    *this = {};
    low_ = 0;
  }
  if (header.frameNumber < frameNumber_) frameOffset_ += int64_t{1} << sps.frameNumberBits;
  frameNumber_ = header.frameNumber;
  const int64_t frame = frameOffset_ + frameNumber_;
  const int64_t high = highPart(sps, header);

  const uint32_t top = sps.orderType == 0   ? wrapped(high + header.orderLow)
                       : sps.orderType == 1 ? expectedInCycle(sps, frame, isReference) + header.orderDelta
                                            : wrapped(2 * frame - (isReference ? 0 : 1));
  const Order order = orderFrom(top, top + sps.bottomFieldOffset + header.bottomOrderDelta);

  if (forgetsAll(header)) {
    *this = {};
    low_ = fromZero(order)[0];
  } else if (isReference) {
    high_ = high;
    low_ = header.orderLow;
  }
  return order;
}

}  // namespace pxc::h264
