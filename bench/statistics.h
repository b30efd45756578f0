// The statistics of the leakage suite.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bench/cuda/stopwatch.h"
#include "tests/oracles/welch.h"

namespace pxc::bench {

// Returns the guess whose times have the highest Pearson correlation with the real ones, or nothing if the
// times do not vary.
std::optional<size_t> bestGuess(std::span<const double> real, std::span<const cuda::GuessSums> guesses);

}  // namespace pxc::bench
