// Chooses the backend and the device for an engine.
#pragma once

#include "api/protection.h"

namespace pxc::api {

struct BackendEntry {
  const char* name;
  std::function<std::vector<Candidate>()> find;
  bool automatic;

  // Throws if the backend has no device.
  std::vector<Candidate> candidates() const;
};

// Lists the backends in the order that `auto` tries them: first for real hardware, and then again for
// software devices.
std::span<const BackendEntry> allBackends();

// With no cipher named, `auto` looks for this one first, so that a caller can count on authentication.
const Cipher& expectedCipher();

struct DeviceQuery {
  std::string backend = "auto";
  std::string variant{};
  const Cipher* cipher = nullptr;
  uint32_t device = 0;
  bool decryptOnly = false;
  bool allowUnprotected = false;
};

struct Choice {
  std::unique_ptr<Backend> backend;
  std::string passedOver;  // the devices that were tried before it, with their reasons
};

// Throws PXC_ERROR_UNPROTECTED or PXC_ERROR_UNAVAILABLE, with each device's reason, if none will do.
Choice chooseBackend(const DeviceQuery& query, std::span<const BackendEntry> backends = allBackends());

}  // namespace pxc::api
