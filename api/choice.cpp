#include "api/choice.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "cuda/backend.h"
#include "engine/cpu/backend.h"
#include "engine/self_test.h"
#include "gl/backend.h"
#include "vk/backend.h"

namespace pxc::api {
namespace {

const Variant& variantOf(const Candidate& candidate, const std::string& name) {
  std::vector<std::string> names;
  for (const Variant& variant : candidate.variants) {
    if (name.empty() || variant.name == name) return variant;
    if (variant.listed) names.push_back(variant.name);
  }
  if (!candidate.unlisted.empty()) names.push_back(candidate.unlisted);
  fail(PXC_ERROR_UNSUPPORTED, "the device has no such variant, only {}", fmt::join(names, ", "));
}

std::unique_ptr<Backend> openAndTest(const Candidate& candidate, const DeviceQuery& query) {
  const Variant& variant = variantOf(candidate, query.variant);
  const std::string refusal = refusalOf(candidate.device, query.backend != "auto");
  if (!refusal.empty() && !query.allowUnprotected) throw Error(PXC_ERROR_UNPROTECTED, refusal);
  std::unique_ptr<Backend> backend = variant.open();
  if (query.cipher != nullptr) {
    if (!backend->supports(*query.cipher, Direction::Decrypt))
      fail(PXC_ERROR_UNSUPPORTED, "the device lacks {}", query.cipher->name);
    if (!query.decryptOnly && !backend->supports(*query.cipher, Direction::Encrypt))
      fail(PXC_ERROR_UNSUPPORTED, "the device only decrypts {}", query.cipher->name);
  }
  selfTest(*backend);
  if (query.cipher != nullptr) selfTest(*backend, *query.cipher);
  return backend;
}

void checkQuery(const DeviceQuery& query, std::span<const BackendEntry> backends) {
  std::string names = "auto";
  bool known = query.backend == names;
  for (const BackendEntry& entry : backends) {
    known = known || query.backend == entry.name;
    names += fmt::format(", {}", entry.name);
  }
  if (!known) fail(PXC_ERROR_ARGUMENT, "there is no such backend; choose from {}", names);
  if (query.backend == "auto" && query.device != 0)
    fail(PXC_ERROR_ARGUMENT, "a device number needs a named backend");
}

// Opens devices in order until one is suitable, and records why each was not. A backend is asked for its
// devices only when the search reaches it, since that loads its driver.
class Search {
 public:
  Search(DeviceQuery query, std::span<const BackendEntry> backends) : query_(std::move(query)) {
    std::vector<Candidate> lastResorts;
    for (const BackendEntry& entry : backends) {
      if (opened || (query_.backend == "auto" ? !entry.automatic : query_.backend != entry.name)) continue;
      for (const Candidate& candidate : candidatesOf(entry)) {
        if (candidate.device.isHardware()) {
          tryToOpen(candidate);
        } else {
          lastResorts.push_back(candidate);
        }
      }
    }
    for (const Candidate& candidate : lastResorts) tryToOpen(candidate);
  }

  Choice take() { return {std::move(opened), fmt::format("{}", fmt::join(tried_, ". "))}; }

  std::unique_ptr<Backend> opened;
  std::vector<std::string> reasons;
  bool lacksPermission = false;

 private:
  std::vector<Candidate> candidatesOf(const BackendEntry& entry) {
    try {
      std::vector<Candidate> candidates = entry.candidates();
      if (query_.device > candidates.size())
        fail(PXC_ERROR_UNAVAILABLE, "the backend has no device {}", query_.device);
      return query_.device == 0 ? candidates : std::vector{candidates[query_.device - 1]};
    } catch (const Error& error) {
      reasons.push_back(fmt::format("{}: {}", entry.name, error.what()));
      // A missing driver is normal, but a fault or a wrong setting is worth reporting.
      if (error.status() != PXC_ERROR_UNAVAILABLE) tried_.push_back(reasons.back());
      return {};
    }
  }

  void tryToOpen(const Candidate& candidate) {
    try {
      if (!opened) opened = openAndTest(candidate, query_);
    } catch (const Error& error) {
      lacksPermission = lacksPermission || error.status() == PXC_ERROR_UNPROTECTED;
      reasons.push_back(
          fmt::format("{} on {}: {}", candidate.device.backend, candidate.device.name, error.what()));
      if (query_.variant.empty() || error.status() != PXC_ERROR_UNSUPPORTED) tried_.push_back(reasons.back());
    }
  }

  DeviceQuery query_;
  std::vector<std::string> tried_;
};

}  // namespace

std::vector<Candidate> BackendEntry::candidates() const {
  std::vector<Candidate> found = find();
  if (found.empty()) fail(PXC_ERROR_UNAVAILABLE, "the backend found no device");
  return found;
}

std::span<const BackendEntry> allBackends() {
  static const std::array kBackends = {
      BackendEntry{"cuda", cuda::findDevices, true}, BackendEntry{"vk", vk::findDevices, true},
      BackendEntry{"gl", gl::findDevices, true}, BackendEntry{"cpu", cpu::findDevices, false}};
  return kBackends;
}

const Cipher& expectedCipher() { return cipherNamed("aes-128-gcm"); }

Choice chooseBackend(const DeviceQuery& query, std::span<const BackendEntry> backends) {
  checkQuery(query, backends);
  if (query.backend == "auto" && query.cipher == nullptr) {
    Search complete(
        {.variant = query.variant, .cipher = &expectedCipher(), .allowUnprotected = query.allowUnprotected},
        backends);
    if (complete.opened) return complete.take();
  }
  Search search(query, backends);
  if (search.opened) return search.take();
  if (search.lacksPermission) refuseUnprotected(fmt::format("{}", fmt::join(search.reasons, ". ")));
  fail(PXC_ERROR_UNAVAILABLE, "no device can do this. {}{}", fmt::join(search.reasons, ". "),
       query.backend == "auto"
           ? ". The cpu backend, and variants such as gl's fixed, are used only when named"
           : "");
}

}  // namespace pxc::api
