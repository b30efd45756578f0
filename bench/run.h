// One run of the benchmark: its engines, and what has been measured.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "api/owners.h"
#include "bench/selection.h"

namespace pxc::bench {

struct Result {
  std::string name;
  double value;
  std::string unit;
};

struct Settings {
  uint64_t mebibytes = 0;
  double warmUpSeconds = 0.2;
};

class Run : public Selection {
 public:
  Run(Selection selection, Settings settings) : Selection(std::move(selection)), settings_(settings) {}

  // Returns null and prints a note if the variant cannot run, or if a suite that was not named has no device.
  EngineHandle open(std::string_view suite, const char* backend, const char* variant = nullptr);
  // Returns null and prints a note if the backend has no device.
  EngineHandle openIfPresent(std::string_view suite, const char* backend, const char* variant = nullptr);
  // Returns the size in bytes of each cipher call on that engine.
  uint64_t sizeFor(const pxc_engine* engine) const;

  // Warms up with the action, since an idle GPU lowers its clocks, and then returns the wall-clock median of
  // `count` runs.
  double medianSeconds(int count, const std::function<void()>& action) const;
  // Measures a baseline or a limit the first time that it is needed.
  Result once(const std::string& name, const std::string& unit, const std::function<double()>& measure);
  // Measures a peer's baseline. It prints a note and returns nothing if the peer cannot run here.
  std::optional<Result> ifAvailable(const std::string& name, const std::string& unit,
                                    const std::function<double()>& measure);
  static void print(const Result& result, const std::vector<Result>& beside);
  // Prints the result and records it.
  void report(const Result& result, const std::vector<Result>& beside);

  bool hasResults() const { return !results_.empty(); }
  // Throws if something that was asked for matched nothing.
  void checkSelection() const;
  std::string json() const;

 private:
  EngineHandle announced(std::string_view suite, EngineHandle engine);

  Settings settings_;
  std::string device_;
  std::vector<Result> results_;
};

// Returns the action's wall-clock time.
double secondsOf(const std::function<void()>& action);
// Sorts the values in place.
double medianOf(std::span<double> values);

inline double gigabytesPerSecond(uint64_t bytes, double seconds) {
  return static_cast<double>(bytes) / seconds / 1e9;
}

}  // namespace pxc::bench
