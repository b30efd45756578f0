#include "shield/pager/regions.h"

namespace pxc::shield {

Region* Regions::firstEndingAfter(uintptr_t address) const {
  return std::ranges::upper_bound(regions_, address, {},
                                  [](const Region& region) { return region.range.end; });
}

const Region* Regions::within(Range range) const {
  const Region* first = firstEndingAfter(range.begin);
  return first != end() && range.size() != 0 && first->range.overlaps(range) ? first : nullptr;
}

void Regions::remove(Range range) {
  if (within(range) == nullptr) return;
  Region* first = firstEndingAfter(range.begin);
  if (first->range.begin < range.begin)
    first = regions_.insert(first, {{first->range.begin, range.begin}, first->forkFlags}) + 1;
  Region* last = regions_.erase(first, firstEndingAfter(range.end));
  if (last != end()) last->range.begin = std::max(last->range.begin, range.end);
}

void Regions::add(Region region) {
  remove(region.range);
  Region* first = firstEndingAfter(region.range.begin);
  Region* last = first;
  if (first != begin() && first[-1].range.end == region.range.begin &&
      first[-1].forkFlags == region.forkFlags)
    region.range.begin = (--first)->range.begin;
  if (last != end() && last->range.begin == region.range.end && last->forkFlags == region.forkFlags)
    region.range.end = (last++)->range.end;
  regions_.insert(regions_.erase(first, last), region);
}

void Regions::setForkFlag(Range range, uint32_t forkFlag, bool isOn) {
  while (const Region* next = within(range)) {
    const Range part{std::max(range.begin, next->range.begin), std::min(range.end, next->range.end)};
    add({part, isOn ? next->forkFlags | forkFlag : next->forkFlags & ~forkFlag});
    range.begin = part.end;
  }
}

}  // namespace pxc::shield
