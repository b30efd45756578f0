// Which backend and device an engine gets.
#pragma once

#include <optional>
#include <vector>

#include "core/backend.h"

namespace pxc::api {

struct Wish {
  std::string backend = "auto";
  std::string variant{};
  const Cipher* cipher = nullptr;
  uint32_t device = 0;
};

// Throws PXC_ERROR_UNAVAILABLE, with each device's reason, if none will do.
std::unique_ptr<Backend> openBackend(const Wish& wish);

// What this device cannot protect; empty if nothing.
std::string warningFor(const DeviceInfo& device);

struct DeviceReport {
  std::string backend;
  std::optional<DeviceInfo> device{};  // none if the whole backend is missing
  uint32_t number = 0;                 // for Wish::device
  std::vector<std::string> ciphers{};
  std::string problem{};  // empty if it passed its self-test
  bool automatic = false;
};

// Opens and tests every device.
std::vector<DeviceReport> surveyDevices();

}  // namespace pxc::api
