// Reports what every device can do, and what `auto` would choose it for.
#pragma once

#include <optional>

#include "api/choice.h"

namespace pxc::api {

struct VariantReport {
  std::string name;
  std::string problem{};  // empty if it passed its self-test, and then the rest is filled in
  std::string detail{};
  std::string warning{};
  std::vector<std::string> ciphers{};  // in both directions
  std::vector<std::string> decryptOnly{};
  bool pictures = false;
};

struct DeviceReport {
  std::string backend;
  std::optional<DeviceInfo> device{};     // none if the whole backend is missing
  uint32_t number = 0;                    // for DeviceQuery::device
  std::string problem{};                  // of the backend, or of the default variant
  std::vector<VariantReport> variants{};  // the default first
  std::string unlisted{};                 // the pattern of the other variants' names

  bool automatic = false;                // `auto` takes it when no cipher is named
  std::vector<std::string> chosenFor{};  // by `auto`: ciphers, with "/encrypt" or "/decrypt" if only that
  std::string passedOver{};              // why it is not chosen for some or all that it can do
};

// Opens and tests every listed variant of every device, and calls `tested` after each self-test.
std::vector<DeviceReport> surveyDevices(
    std::span<const BackendEntry> backends, const std::function<void()>& tested = [] {});

}  // namespace pxc::api
