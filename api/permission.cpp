#include "api/permission.h"

#include <fmt/ranges.h>

#include "api/protection.h"

namespace pxc::api {

Permission::Permission(bool isGiven, Reporter report)
    : isGiven_(isGiven || allowsUnprotected()), report_(std::move(report)) {}

void Permission::require(const std::string& cause, std::string_view remedy) {
  if (!isGiven_) fail(PXC_ERROR_UNPROTECTED, "refused: {}. {}", cause, remedy);
  risks_.push_back(cause);
}

void Permission::checkWindow(const pxc_engine* engine, std::string_view detour) {
  if (detour.empty()) return;
  require(fmt::format("pictures may cross system RAM on their way from {} to the screen, because {}",
                      query(pxc_engine_get_info, engine).device, detour),
          "Use a local display whose monitors are all on that GPU");
}

// The engine holds no key yet, so nothing is at risk before this refuses it.
EngineHandle Permission::admit(EngineHandle engine) {
  const auto info = query(pxc_engine_get_info, engine.get());
  if (info.passed_over != nullptr) {
    report_(Report::Notice, fmt::format("using {} on {}, having passed over {}", info.backend, info.device,
                                        info.passed_over));
  }
  if (info.discrete == 0) {
    require(info.warning, "Use a discrete GPU");
  } else if (info.warning != nullptr) {
    risks_.emplace_back(info.warning);
  }
  return engine;
}

EngineHandle Permission::openEngine() {
  return admit(createEngine("vk", nullptr, nullptr, PXC_ALLOW_UNPROTECTED));
}

EngineHandle Permission::openEngine(const pxc_vulkan_device& device) {
  return admit(createEngine(device, PXC_ALLOW_UNPROTECTED));
}

void Permission::warnOfRisks() {
  if (!risks_.empty()) report_(Report::Risk, fmt::format("{}", fmt::join(std::exchange(risks_, {}), "; ")));
}

}  // namespace pxc::api
