#include "codec/h264/dpb.h"

#include "codec/h264/pic_order_count.h"

namespace pxc::h264 {

uint32_t Dpb::freeSlot() const {
  uint32_t slot = 0;
  while (std::ranges::find(references_, slot, &Reference::slot) != references_.end()) ++slot;
  return slot;
}

void Dpb::unmarkLongTerm(uint32_t index) {
  std::erase_if(references_,
                [=](const Reference& other) { return other.isLongTerm && other.number == index; });
}

void Dpb::applyMmco(const Sps& sps, const Mmco& mmco, uint32_t frameNum, Reference& current) {
  const uint32_t named = (frameNum - mmco.differenceOfPicNums) % (1U << sps.log2MaxFrameNum);
  const auto isNamed = [=](const Reference& other) { return !other.isLongTerm && other.number == named; };
  const auto makeLongTerm = [&](Reference& reference) {
    reference.isLongTerm = true;
    reference.number = mmco.longTermIndex;
  };
  switch (mmco.memory_management_control_operation) {
    case kMmcoUnmarkShortTerm:
      std::erase_if(references_, isNamed);
      break;
    case kMmcoUnmarkLongTerm:
      unmarkLongTerm(mmco.longTermIndex);
      break;
    case kMmcoShortToLongTerm:
      unmarkLongTerm(mmco.longTermIndex);
      if (const auto found = std::ranges::find_if(references_, isNamed); found != references_.end())
        makeLongTerm(*found);
      break;
    case kMmcoSetMaxLongTermIdx:
      for (uint32_t index = mmco.longTermIndex; index < kMaxReferences; ++index) unmarkLongTerm(index);
      break;
    case kMmcoReset:
      clear();
      current = {.slot = current.slot, .fieldOrderCnts = rebasedAfterMmco5(current.fieldOrderCnts)};
      break;
    default:
      unmarkLongTerm(mmco.longTermIndex);
      makeLongTerm(current);
  }
}

// Applies the sliding window (8.2.5.3). This also bounds a stream whose MMCOs keep too many references.
void Dpb::store(const Sps& sps, const Reference& reference) {
  if (references_.size() + 1 >= sps.slotCount()) {
    const auto oldest = std::ranges::find(references_, false, &Reference::isLongTerm);
    references_.erase(oldest != references_.end() ? oldest : references_.begin());
  }
  references_.push_back(reference);
}

Reference Dpb::add(const Sps& sps, const SliceHeader& header, FieldOrderCnts fieldOrderCnts) {
  Reference current{freeSlot(), header.frame_num, fieldOrderCnts, header.long_term_reference_flag != 0};
  for (const Mmco& mmco : mmcosOf(header)) applyMmco(sps, mmco, header.frame_num, current);
  if (header.isReference != 0) store(sps, current);
  return current;
}

void Dpb::addMissing(const Sps& sps, uint32_t frameNum, FieldOrderCnts fieldOrderCnts) {
  store(sps, {.slot = freeSlot(),
              .number = frameNum,
              .fieldOrderCnts = fieldOrderCnts,
              .exists = false,
              .isLost = !sps.gaps_in_frame_num_value_allowed_flag});
}

}  // namespace pxc::h264
