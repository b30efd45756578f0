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
  fail(PXC_ERROR_UNSUPPORTED, "it has no such variant, only {}", fmt::join(names, ", "));
}

std::unique_ptr<Backend> openAndTest(const Candidate& candidate, const DeviceQuery& wish) {
  const Variant& variant = variantOf(candidate, wish.variant);
  const std::string refusal = refusalOf(candidate.device, wish.backend != "auto");
  if (!refusal.empty() && !wish.allowUnprotected) throw Error(PXC_ERROR_UNPROTECTED, refusal);
  std::unique_ptr<Backend> backend = variant.open();
  if (wish.cipher != nullptr) {
    if (!backend->supports(*wish.cipher, Direction::Decrypt))
      fail(PXC_ERROR_UNSUPPORTED, "it lacks {}", wish.cipher->name);
    if (!wish.decryptOnly && !backend->supports(*wish.cipher, Direction::Encrypt))
      fail(PXC_ERROR_UNSUPPORTED, "it only decrypts {}", wish.cipher->name);
  }
  selfTest(*backend);
  if (wish.cipher != nullptr) selfTest(*backend, *wish.cipher);
  return backend;
}

void checkQuery(const DeviceQuery& wish, std::span<const BackendEntry> backends) {
  std::string names = "auto";
  bool known = wish.backend == names;
  for (const BackendEntry& entry : backends) {
    known = known || wish.backend == entry.name;
    names += fmt::format(", {}", entry.name);
  }
  if (!known) fail(PXC_ERROR_ARGUMENT, "there is no such backend; choose from {}", names);
  if (wish.backend == "auto" && wish.device != 0)
    fail(PXC_ERROR_ARGUMENT, "name the backend whose device you mean");
}

// Opens devices in order until one will do, and keeps each reason why not. Backends are asked for their
// devices only when they are reached, since that loads their drivers.
class Search {
 public:
  Search(DeviceQuery wish, std::span<const BackendEntry> backends) : wish_(std::move(wish)) {
    std::vector<Candidate> lastResorts;
    for (const BackendEntry& entry : backends) {
      if (opened || (wish_.backend == "auto" ? !entry.automatic : wish_.backend != entry.name)) continue;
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
      if (wish_.device > candidates.size()) fail(PXC_ERROR_UNAVAILABLE, "it has no device {}", wish_.device);
      return wish_.device == 0 ? candidates : std::vector{candidates[wish_.device - 1]};
    } catch (const Error& error) {
      reasons.push_back(fmt::format("{}: {}", entry.name, error.what()));
      // A missing driver is usual, but a fault or a wrong setting is worth a word.
      if (error.status() != PXC_ERROR_UNAVAILABLE) tried_.push_back(reasons.back());
      return {};
    }
  }

  void tryToOpen(const Candidate& candidate) {
    try {
      if (!opened) opened = openAndTest(candidate, wish_);
    } catch (const Error& error) {
      lacksPermission = lacksPermission || error.status() == PXC_ERROR_UNPROTECTED;
      reasons.push_back(
          fmt::format("{} on {}: {}", candidate.device.backend, candidate.device.name, error.what()));
      if (wish_.variant.empty() || error.status() != PXC_ERROR_UNSUPPORTED) tried_.push_back(reasons.back());
    }
  }

  DeviceQuery wish_;
  std::vector<std::string> tried_;
};

}  // namespace

std::vector<Candidate> BackendEntry::candidates() const {
  std::vector<Candidate> found = find();
  if (found.empty()) fail(PXC_ERROR_UNAVAILABLE, "it found no device");
  return found;
}

std::span<const BackendEntry> allBackends() {
  static const std::array kBackends = {
      BackendEntry{"cuda", cuda::findDevices, true}, BackendEntry{"vk", vk::findDevices, true},
      BackendEntry{"gl", gl::findDevices, true}, BackendEntry{"cpu", cpu::findDevices, false}};
  return kBackends;
}

const Cipher& expectedCipher() { return cipherNamed("aes-128-gcm"); }

Choice chooseBackend(const DeviceQuery& wish, std::span<const BackendEntry> backends) {
  checkQuery(wish, backends);
  if (wish.backend == "auto" && wish.cipher == nullptr) {
    Search complete(
        {.variant = wish.variant, .cipher = &expectedCipher(), .allowUnprotected = wish.allowUnprotected},
        backends);
    if (complete.opened) return complete.take();
  }
  Search search(wish, backends);
  if (search.opened) return search.take();
  if (search.lacksPermission) refuseUnprotected(fmt::format("{}", fmt::join(search.reasons, ". ")));
  fail(PXC_ERROR_UNAVAILABLE, "no device can do this. {}{}", fmt::join(search.reasons, ". "),
       wish.backend == "auto" ? ". The cpu backend, and variants such as gl's fixed, are used only when named"
                              : "");
}

}  // namespace pxc::api
