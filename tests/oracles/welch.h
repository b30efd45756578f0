// Welch's t-test, by which timing leaks are found.
#pragma once

#include <span>
#include <vector>

namespace pxc::reference {

// Accumulates by Welford's method, which gives equal values a spread of exactly zero.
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

// Returns Welch's t between the times of the fixed trials and the others. It is 0 if all times are equal, and
// infinite if each class has a different constant time.
double welchT(std::span<const double> times, const std::vector<bool>& isFixed);
// The larger |t| of all the times and of the quickest nine tenths, since a few interruptions can hide a leak.
double largestT(std::span<const double> times, const std::vector<bool>& isFixed);

}  // namespace pxc::reference
