// The statistics of the leakage suite.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bench/cuda/stopwatch.h"

namespace pxc::bench {

// Welch's t between the times of the fixed trials and the others. It is 0 if all are equal, and infinite if
// each class has one time of its own.
double welchT(std::span<const double> times, const std::vector<bool>& isFixed);
// The larger |t| of all the times and of the quickest nine tenths, since a few interruptions can hide a leak.
double largestT(std::span<const double> times, const std::vector<bool>& isFixed);

// The guess whose times have the highest Pearson correlation with the real ones. None if they do not vary.
std::optional<size_t> bestGuess(std::span<const double> real, std::span<const cuda::GuessSums> guesses);

}  // namespace pxc::bench
