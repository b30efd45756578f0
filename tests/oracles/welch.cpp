#include "tests/oracles/welch.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pxc::reference {
namespace {

double tUpTo(double longest, std::span<const double> times, const std::vector<bool>& isFixed) {
  Moments fixed;
  Moments random;
  for (size_t i = 0; i < times.size(); ++i) {
    if (times[i] <= longest) (isFixed[i] ? fixed : random).add(times[i]);
  }
  if (fixed.mean == random.mean) return 0;
  return (fixed.mean - random.mean) / std::sqrt(fixed.varianceOfMean() + random.varianceOfMean());
}

}  // namespace

double welchT(std::span<const double> times, const std::vector<bool>& isFixed) {
  return tUpTo(std::numeric_limits<double>::infinity(), times, isFixed);
}

double largestT(std::span<const double> times, const std::vector<bool>& isFixed) {
  std::vector<double> sorted(times.begin(), times.end());
  std::ranges::sort(sorted);
  return std::max(std::abs(welchT(times, isFixed)),
                  std::abs(tUpTo(sorted.at(sorted.size() * 9 / 10), times, isFixed)));
}

}  // namespace pxc::reference
