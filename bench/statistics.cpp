#include "bench/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace pxc::bench {

std::optional<size_t> bestGuess(std::span<const double> real, std::span<const cuda::GuessSums> guesses) {
  reference::Moments moments;
  for (const double time : real) moments.add(time);
  std::optional<size_t> best;
  double highest = -1;
  for (size_t guess = 0; guess < guesses.size(); ++guess) {
    const auto sum = static_cast<double>(guesses[guess].cycles);
    const double spread = static_cast<double>(guesses[guess].squares) - sum / moments.count * sum;
    if (spread <= 0 || moments.spread <= 0) continue;
    const double correlation = (static_cast<double>(guesses[guess].products) - sum * moments.mean) /
                               std::sqrt(spread * moments.spread);
    if (correlation <= highest) continue;
    highest = correlation;
    best = guess;
  }
  return best;
}

}  // namespace pxc::bench
