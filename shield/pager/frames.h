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
  // Returns to the kernel the memory of the `count` most recently released frames.
  void discardReleased(size_t count);

 private:
  Array<std::array<uint8_t, kPageSize>, Arena::Frames> texts_;
  Array<PageSeal, Arena::Seals> seals_;
  Array<uint32_t, Arena::FreeFrames> free_;
};

}  // namespace pxc::shield
