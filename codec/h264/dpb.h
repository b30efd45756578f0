// The decoded picture buffer: marks reference pictures (8.2.5), and assigns each a slot of the decoder.
#pragma once

#include "codec/h264/syntax.h"

namespace pxc::h264 {

class Dpb {
 public:
  // The references are in decoding order.
  const std::vector<Reference>& references() const { return references_; }
  void clear() { references_.clear(); }

  // Marks the next picture, and returns it in a slot that none of its references uses. An MMCO that names an
  // absent picture is ignored, since some pictures are absent after a seek.
  Reference add(const Sps& sps, const SliceHeader& header, FieldOrderCnts fieldOrderCnts);
  // Adds a placeholder for a gap in frame_num (8.2.5.2), whether the gap is intended or a loss.
  void addMissing(const Sps& sps, uint32_t frameNum, FieldOrderCnts fieldOrderCnts);

 private:
  uint32_t freeSlot() const;
  void applyMmco(const Sps& sps, const Mmco& mmco, uint32_t frameNum, Reference& current);
  void unmarkLongTerm(uint32_t index);
  void store(const Sps& sps, const Reference& reference);

  std::vector<Reference> references_;
};

}  // namespace pxc::h264
