// Which pictures are kept as references, and in which of the decoder's slots (8.2.5).
#pragma once

#include "codec/h264/syntax.h"

namespace pxc::h264 {

class ReferenceStore {
 public:
  // In the order of their decoding.
  const std::vector<Reference>& references() const { return references_; }
  void clear() { references_.clear(); }

  // Takes the next picture, and returns it in a slot that none of its references has. Steps that name an
  // absent picture do nothing, since after a seek some are.
  Reference add(const Sps& sps, const SliceHeader& header, Order order);
  // Stands in for a reference that the stream has left out, or that is lost.
  void addMissing(const Sps& sps, uint32_t frameNumber, Order order);

 private:
  uint32_t freeSlot() const;
  void take(const Sps& sps, const MarkingStep& step, uint32_t frameNumber, Reference& current);
  void forgetLongTerm(uint32_t index);
  void keep(const Sps& sps, const Reference& reference);

  std::vector<Reference> references_;
};

}  // namespace pxc::h264
