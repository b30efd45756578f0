// The statistics of the leakage suite.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bench/cuda/stopwatch.h"
#include "tests/oracles/welch.h"

namespace pxc::bench {

// The guess whose times have the highest Pearson correlation with the real ones. None if they do not vary.
std::optional<size_t> bestGuess(std::span<const double> real, std::span<const cuda::GuessSums> guesses);

}  // namespace pxc::bench
