// The pass criteria of the leakage suite.
#pragma once

#include <algorithm>
#include <vector>

#include "base/error.h"

namespace pxc::bench {

struct Findings {
  size_t bytesInBothRuns = 0;
  std::vector<double> ts;
};

// Throws unless every test sees the baseline's leak, and none sees one in the default variant.
inline void judge(const Findings& safe, const Findings& baseline) {
  constexpr double kThreshold = 4.5;
  constexpr size_t kMinRecoveredBytes = 12;
  if (baseline.bytesInBothRuns < kMinRecoveredBytes || baseline.ts.empty() ||
      !std::ranges::all_of(baseline.ts, [](double t) { return t >= kThreshold; }))
    fail(PXC_ERROR_DEVICE, "the unsafe baseline did not leak, so these measurements prove nothing");
  if (safe.bytesInBothRuns > 0 || safe.ts.empty() ||
      !std::ranges::all_of(safe.ts, [](double t) { return t < kThreshold; }))
    fail(PXC_ERROR_DEVICE, "the default variant's time depends on its secrets");
}

}  // namespace pxc::bench
