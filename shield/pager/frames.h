// The ciphertext and seals of evicted pages.
#pragma once

#include "shield/pager/array.h"

namespace pxc::shield {

class Frames {
 public:
  uint32_t put(const uint8_t* ciphertext, const PageSeal& seal);
  const uint8_t* ciphertext(uint32_t frame) const { return texts_[frame].data(); }
  const PageSeal& seal(uint32_t frame) const { return seals_[frame]; }
  void release(uint32_t frame) { free_.grow() = frame; }
  // Gives the system the memory of the `count` that were released last.
  void discardReleased(size_t count);

 private:
  Array<std::array<uint8_t, kPageSize>, District::Frames> texts_;
  Array<PageSeal, District::Seals> seals_;
  Array<uint32_t, District::FreeFrames> free_;
};

}  // namespace pxc::shield
