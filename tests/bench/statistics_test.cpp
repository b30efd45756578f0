// The arithmetic and the verdict of the leakage benchmark.
#include <cmath>

#include "bench/leakage_verdict.h"
#include "bench/statistics.h"
#include "tests/support/devices.h"

namespace pxc::test {
namespace {

cuda::GuessSums sumsOf(const std::vector<unsigned long long>& times, const std::vector<double>& real) {
  cuda::GuessSums sums{};
  for (size_t i = 0; i < times.size(); ++i) {
    sums = {sums.cycles + times[i], sums.squares + times[i] * times[i],
            sums.products + times[i] * static_cast<unsigned long long>(real[i])};
  }
  return sums;
}

}  // namespace

TEST_SUITE_BEGIN("bench/statistics");

TEST_CASE("Welch's t, with and without variance") {
  const std::vector<bool> isFixed = {true, true, true, true, true, false, false, false, false, false, false};
  const auto tOf = [&](const std::vector<double>& times) { return reference::welchT(times, isFixed); };
  // From Python's statistics module.
  CHECK(tOf({1, 2, 3, 4, 6, 2, 4, 6, 8, 10, 13}) == doctest::Approx(-2.1404124));
  CHECK(tOf(std::vector<double>(11, 33)) == 0);
  CHECK(std::isinf(tOf({7, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8})));
}

TEST_CASE("a few interruptions do not hide a leak") {
  std::vector<double> times;
  std::vector<bool> isFixed;
  for (int i = 0; i < 1000; ++i) {
    isFixed.push_back(i % 2 == 0);
    times.push_back(i < 10 ? 1e6 : 100 + i % 2 + i % 3);
  }
  CHECK(std::abs(reference::welchT(times, isFixed)) < 1);
  CHECK(reference::largestT(times, isFixed) > 10);
}

TEST_CASE("the best guess is the best correlated, and constant times give none") {
  const std::vector<double> real = {30, 34, 32, 38};
  const std::array guesses = {sumsOf({33, 33, 33, 33}, real), sumsOf({38, 30, 34, 30}, real),
                              sumsOf({11, 13, 12, 15}, real), sumsOf({100, 300, 300, 400}, real)};
  CHECK(bench::bestGuess(real, guesses) == 2);
  CHECK(!bench::bestGuess(real, std::span(guesses).first(1)));
  CHECK(!bench::bestGuess(std::vector<double>(4, 33), guesses));
}

TEST_CASE("the verdict needs a baseline that leaks and a default that does not") {
  const auto complaint = [](const bench::Findings& safe, const bench::Findings& baseline) -> std::string {
    try {
      bench::judge(safe, baseline);
      return "none";
    } catch (const Error& error) {
      return error.what();
    }
  };
  const bench::Findings clean{0, {0, 4.4}};
  const bench::Findings leaky{16, {900, 5}};
  CHECK(complaint(clean, leaky) == "none");
  for (const bench::Findings& baseline : {clean, {1, {900}}, {16, {900, 3}}, {16, {}}})
    CHECK(complaint(clean, baseline).starts_with("the unsafe baseline did not leak"));
  for (const bench::Findings& safe : {leaky, {1, {0}}, {0, {0, 4.5}}, {0, {std::nan("")}}, {0, {}}})
    CHECK(complaint(safe, leaky).starts_with("the default variant's time depends"));
}

TEST_SUITE_END();

}  // namespace pxc::test
