#include "bench/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace pxc::bench {
namespace {

// By Welford's method, which gives equal values a spread of exactly zero.
struct Moments {
  double count = 0;
  double mean = 0;
  double spread = 0;  // the sum of squares about the mean

  void add(double value) {
    const double offset = value - mean;
    mean += offset / ++count;
    spread += offset * (value - mean);
  }
  double varianceOfMean() const { return count > 1 ? spread / (count - 1) / count : 0; }
};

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

std::optional<size_t> bestGuess(std::span<const double> real, std::span<const cuda::GuessSums> guesses) {
  Moments moments;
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
