// Detects sequential access to memory.
#pragma once

#include <algorithm>
#include <array>

#include "shield/common/range.h"

namespace pxc::shield {

class ReadAhead {
 public:
  // Returns how many pages to bring in, starting with this one.
  uint32_t lengthFrom(uintptr_t page) const {
    // A shorter run is often chance, and wasted read-ahead evicts pages that are in use.
    constexpr uint32_t kMinRun = 4;
    const Run* run = std::ranges::find(runs_, page, &Run::next);
    return run != runs_.end() && run->length >= kMinRun ? run->length : 1;
  }

  void noteBroughtIn(Range range) {
    constexpr uint32_t kMaxRun = 1024;
    Run* run = std::ranges::find(runs_, range.begin, &Run::next);
    if (run == runs_.end()) *--run = {};
    *run = {range.end, std::min(run->length + static_cast<uint32_t>(range.size() / kPageSize), kMaxRun)};
    std::rotate(runs_.begin(), run, run + 1);
  }

 private:
  struct Run {
    uintptr_t next;
    uint32_t length;
  };

  std::array<Run, 8> runs_{};  // most recent first
};

}  // namespace pxc::shield
