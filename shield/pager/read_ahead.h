// Notices a program that goes through its memory in order.
#pragma once

#include <algorithm>
#include <array>

#include "shield/common/range.h"

namespace pxc::shield {

class ReadAhead {
 public:
  // How many pages to bring in from this one on.
  uint32_t lengthFrom(uintptr_t page) const {
    // A shorter one is often chance, and what is read in vain pushes out pages that are in use.
    constexpr uint32_t kShortest = 4;
    const Run* run = std::ranges::find(runs_, page, &Run::next);
    return run != runs_.end() && run->length >= kShortest ? run->length : 1;
  }

  void noteBroughtIn(Range range) {
    constexpr uint32_t kLongest = 1024;
    Run* run = std::ranges::find(runs_, range.begin, &Run::next);
    if (run == runs_.end()) *--run = {};
    *run = {range.end, std::min(run->length + static_cast<uint32_t>(range.size() / kPageSize), kLongest)};
    std::rotate(runs_.begin(), run, run + 1);
  }

 private:
  struct Run {
    uintptr_t next;
    uint32_t length;
  };

  std::array<Run, 8> runs_{};  // the latest first
};

}  // namespace pxc::shield
