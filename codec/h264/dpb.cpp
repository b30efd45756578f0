#include "codec/h264/dpb.h"

#include "codec/h264/pic_order_count.h"

namespace pxc::h264 {

uint32_t ReferenceStore::freeSlot() const {
  uint32_t slot = 0;
  while (std::ranges::find(references_, slot, &Reference::slot) != references_.end()) ++slot;
  return slot;
}

void ReferenceStore::forgetLongTerm(uint32_t index) {
  std::erase_if(references_,
                [=](const Reference& other) { return other.isLongTerm && other.number == index; });
}

void ReferenceStore::take(const Sps& sps, const MarkingStep& step, uint32_t frameNumber, Reference& current) {
  const uint32_t named = (frameNumber - step.distance) % (1U << sps.frameNumberBits);
  const auto isNamed = [=](const Reference& other) { return !other.isLongTerm && other.number == named; };
  const auto makeLongTerm = [&](Reference& reference) {
    reference.isLongTerm = true;
    reference.number = step.index;
  };
  switch (step.operation) {
    case kForgetShortTerm:
      std::erase_if(references_, isNamed);
      break;
    case kForgetLongTerm:
      forgetLongTerm(step.index);
      break;
    case kMakeLongTerm:
      forgetLongTerm(step.index);
      if (const auto found = std::ranges::find_if(references_, isNamed); found != references_.end())
        makeLongTerm(*found);
      break;
    case kLimitLongTerm:
      for (uint32_t index = step.index; index < kMaxReferences; ++index) forgetLongTerm(index);
      break;
    case kForgetAll:
      clear();
      current = {.slot = current.slot, .order = fromZero(current.order)};
      break;
    default:
      forgetLongTerm(step.index);
      makeLongTerm(current);
  }
}

// Applies the sliding window (8.2.5.3). This also bounds a stream whose MMCOs keep too many references.
void ReferenceStore::keep(const Sps& sps, const Reference& reference) {
  if (references_.size() + 1 >= sps.slotCount()) {
    const auto oldest = std::ranges::find(references_, false, &Reference::isLongTerm);
    references_.erase(oldest != references_.end() ? oldest : references_.begin());
  }
  references_.push_back(reference);
}

Reference ReferenceStore::add(const Sps& sps, const SliceHeader& header, Order order) {
  Reference current{freeSlot(), header.frameNumber, order, header.isLongTerm != 0};
  for (const MarkingStep& step : stepsOf(header)) take(sps, step, header.frameNumber, current);
  if (header.isReference != 0) keep(sps, current);
  return current;
}

void ReferenceStore::addMissing(const Sps& sps, uint32_t frameNumber, Order order) {
  keep(sps, {.slot = freeSlot(),
             .number = frameNumber,
             .order = order,
             .exists = false,
             .isLost = !sps.allowsGaps});
}

}  // namespace pxc::h264
