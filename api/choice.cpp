#include "api/choice.h"

#include <algorithm>

#include "core/cpu_backend.h"
#include "core/self_test.h"
#include "cuda/backend.h"
#include "vk/backend.h"

namespace pxc::api {
namespace {

struct BackendEntry {
  const char* name;
  std::vector<Candidate> (*find)();
  bool automatic;
};

// In the order that `auto` tries them.
constexpr std::array kBackends = {BackendEntry{"cuda", cuda::findDevices, true},
                                  BackendEntry{"vk", vk::findDevices, true},
                                  BackendEntry{"cpu", cpu::findDevices, false}};

bool isHardware(const DeviceInfo& device) {
  return device.kind == DeviceKind::Discrete || device.kind == DeviceKind::Integrated;
}

std::vector<Candidate> candidatesOf(const BackendEntry& entry, uint32_t device) {
  std::vector<Candidate> candidates = entry.find();
  if (candidates.empty()) fail(PXC_ERROR_UNAVAILABLE, "it found no device");
  if (device > candidates.size()) fail(PXC_ERROR_UNAVAILABLE, "it has no device {}", device);
  return device == 0 ? candidates : std::vector{candidates[device - 1]};
}

std::unique_ptr<Backend> openAndTest(const Candidate& candidate, const Wish& wish) {
  if (!wish.variant.empty() && wish.variant != candidate.device.variant) {
    fail(PXC_ERROR_UNSUPPORTED, "it has no such variant, only {}", candidate.device.variant);
  }
  std::unique_ptr<Backend> backend = candidate.open();
  if (wish.cipher != nullptr && !backend->supports(*wish.cipher))
    fail(PXC_ERROR_UNSUPPORTED, "it lacks {}", wish.cipher->name);
  selfTest(*backend);
  return backend;
}

void checkWish(const Wish& wish) {
  std::string names = "auto";
  bool known = wish.backend == names;
  for (const BackendEntry& entry : kBackends) {
    known = known || wish.backend == entry.name;
    names += fmt::format(", {}", entry.name);
  }
  if (!known) fail(PXC_ERROR_ARGUMENT, "there is no such backend; choose from {}", names);
  if (wish.backend == "auto" && wish.device != 0)
    fail(PXC_ERROR_ARGUMENT, "name the backend whose device you mean");
}

DeviceReport examine(const Candidate& candidate, uint32_t number) {
  DeviceReport report{candidate.device.backend, candidate.device, number};
  try {
    const auto backend = openAndTest(candidate, {});
    for (const Cipher& cipher : allCiphers()) {
      if (backend->supports(cipher)) report.ciphers.emplace_back(cipher.name);
    }
  } catch (const Error& error) {
    report.problem = error.what();
  }
  return report;
}

}  // namespace

std::unique_ptr<Backend> openBackend(const Wish& wish) {
  checkWish(wish);
  std::string reasons;
  const auto attempt = [&reasons](const std::string& what, const auto& action) {
    try {
      action();
    } catch (const Error& error) {
      reasons += fmt::format("{}{}: {}", reasons.empty() ? "" : ". ", what, error.what());
    }
  };
  std::unique_ptr<Backend> opened;
  const auto tryToOpen = [&](const Candidate& candidate) {
    if (opened) return;
    attempt(candidate.device.backend + " on " + candidate.device.name,
            [&] { opened = openAndTest(candidate, wish); });
  };

  std::vector<Candidate> lastResorts;
  for (const BackendEntry& entry : kBackends) {
    if (opened || (wish.backend == "auto" ? !entry.automatic : wish.backend != entry.name)) continue;
    std::vector<Candidate> candidates;
    attempt(entry.name, [&] { candidates = candidatesOf(entry, wish.device); });
    for (const Candidate& candidate : candidates) {
      if (isHardware(candidate.device)) {
        tryToOpen(candidate);
      } else {
        lastResorts.push_back(candidate);
      }
    }
  }
  std::for_each(lastResorts.begin(), lastResorts.end(), tryToOpen);
  if (!opened) fail(PXC_ERROR_UNAVAILABLE, "no device can do this. {}", reasons);
  return opened;
}

std::string warningFor(const DeviceInfo& device) {
  if (device.kind == DeviceKind::Cpu) return "the cpu backend keeps keys and plaintext in host memory";
  if (device.kind == DeviceKind::Software) {
    return fmt::format("{} is a software GPU, which protects nothing: keys and plaintext are in host memory",
                       device.name);
  }
  std::string warning;
  if (device.kind == DeviceKind::Integrated)
    warning = fmt::format("{} shares system RAM, so keys and plaintext are in it", device.name);
  if (!device.timingProtected) {
    warning += fmt::format("{}table lookups on {} are not known to take constant time",
                           warning.empty() ? "" : "; ", device.name);
  }
  return warning;
}

std::vector<DeviceReport> surveyDevices() {
  std::vector<DeviceReport> reports;
  std::optional<size_t> chosen;
  for (const BackendEntry& entry : kBackends) {
    try {
      uint32_t number = 0;
      for (const Candidate& candidate : candidatesOf(entry, 0)) {
        reports.push_back(examine(candidate, ++number));
        const bool better =
            !chosen || (isHardware(candidate.device) && !isHardware(*reports[*chosen].device));
        if (entry.automatic && reports.back().problem.empty() && better) chosen = reports.size() - 1;
      }
    } catch (const Error& error) {
      reports.push_back({.backend = entry.name, .problem = error.what()});
    }
  }
  if (chosen) reports[*chosen].automatic = true;
  return reports;
}

}  // namespace pxc::api
