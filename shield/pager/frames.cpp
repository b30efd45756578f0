#include "shield/pager/frames.h"

#include "vault/protocol/page_copy.h"

namespace pxc::shield {

uint32_t Frames::put(const uint8_t* ciphertext, const PageSeal& seal) {
  if (free_.empty()) {
    release(static_cast<uint32_t>(texts_.size()));
    texts_.grow();
    seals_.grow();
  }
  const uint32_t frame = free_.pop();
  copyPage(texts_[frame].data(), ciphertext);
  seals_[frame] = seal;
  return frame;
}

void Frames::discardReleased(size_t count) {
  uint32_t* next = free_.end() - count;
  std::sort(next, free_.end());
  while (next != free_.end()) {
    Range run = Range::around(addressOf(ciphertext(*next)), 0);
    for (; next != free_.end() && addressOf(ciphertext(*next)) == run.end; ++next) run.end += kPageSize;
    discard(run);
  }
}

}  // namespace pxc::shield
