#include "bench/run.h"

#include <algorithm>
#include <chrono>

#include "apps/common/json.h"
#include "apps/common/terminal.h"

namespace pxc::bench {
namespace {

std::string figure(const Result& result) {
  if (result.value > 0 && result.value < 0.01) return fmt::format("{:.2g} {}", result.value, result.unit);
  const int decimals = result.unit == "bytes" ? 0 : result.value < 10 ? 3 : 1;
  return fmt::format("{:.{}f} {}", result.value, decimals, result.unit);
}

}  // namespace

EngineHandle Run::open(std::string_view suite, const char* backend, const char* variant) {
  if (variant != nullptr || isEmpty()) return openIfPresent(suite, backend, variant);
  return announced(suite, createEngine(backend, nullptr, nullptr, PXC_ALLOW_UNPROTECTED));
}

EngineHandle Run::openIfPresent(std::string_view suite, const char* backend, const char* variant) {
  try {
    return announced(suite, createEngine(backend, variant, nullptr, PXC_ALLOW_UNPROTECTED));
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_UNAVAILABLE) throw;
    app::printLine("{} skipped: {}", suite, error.what());
    return nullptr;
  }
}

EngineHandle Run::announced(std::string_view suite, EngineHandle engine) {
  const auto info = query(pxc_engine_get_info, engine.get());
  if (device_.empty()) device_ = info.device;
  app::printLine("{} on {}", suite, info.device);
  return engine;
}

uint64_t Run::sizeFor(const pxc_engine* engine) const {
  if (settings_.mebibytes != 0) return settings_.mebibytes * kMiB;
  const auto info = query(pxc_engine_get_info, engine);
  if (info.discrete == 0) return 8 * kMiB;
  return std::string_view(info.backend) == "gl" ? 256 * kMiB : 2 * kGiB;
}

Result Run::once(const std::string& name, const std::string& unit, const std::function<double()>& measure) {
  const auto known = std::find_if(results_.begin(), results_.end(),
                                  [&](const Result& result) { return result.name == name; });
  return known != results_.end() ? *known : results_.emplace_back(Result{name, measure(), unit});
}

std::optional<Result> Run::ifAvailable(const std::string& name, const std::string& unit,
                                       const std::function<double()>& measure) {
  try {
    return once(name, unit, measure);
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_UNAVAILABLE || namesResult(name)) throw;
    app::printLine("  {} skipped: {}", name, error.what());
    return std::nullopt;
  }
}

void Run::report(const Result& result, const std::vector<Result>& beside) {
  results_.push_back(result);
  print(result, beside);
}

void Run::print(const Result& result, const std::vector<Result>& beside) {
  std::string line = fmt::format("  {:<44}{:>16}", result.name, figure(result));
  for (const Result& other : beside) line += fmt::format(" | {} {}", other.name, figure(other));
  fmt::print("{}\n", line);
  std::fflush(stdout);  // NOLINT(cert-err33-c): a lost line loses no result
}

void Run::checkSelection() const {
  if (!hasResults() && isEmpty()) fail(PXC_ERROR_UNAVAILABLE, "there is no device to measure");
  std::vector<std::string_view> measured;
  std::ranges::transform(results_, std::back_inserter(measured), &Result::name);
  requireAllAmong(measured);
}

std::string Run::json() const {
  app::Json results = app::Json::array();
  for (const Result& result : results_)
    results.push_back({{"name", result.name}, {"value", result.value}, {"unit", result.unit}});
  return app::textOf({{"device", device_.empty() ? "the processor" : device_}, {"results", results}});
}

double Run::medianSeconds(int count, const std::function<void()>& action) const {
  action();
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(settings_.warmUpSeconds);
  while (std::chrono::steady_clock::now() < end) action();
  std::vector<double> times(count);
  for (double& time : times) time = secondsOf(action);
  return medianOf(times);
}

double secondsOf(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double medianOf(std::span<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace pxc::bench
