// What a device cannot keep out of system RAM, and the permission that using it takes.
#pragma once

#include "engine/backend.h"

namespace pxc::api {

// Why keys and plaintext are in system RAM on this device; empty if they are not.
std::string exposureOf(const DeviceInfo& device);
// Joins the device's exposure and its variant's caveats; empty if there are none.
std::string warningFor(const DeviceInfo& device);

// Whether the flags or the environment give PXC_ALLOW_UNPROTECTED.
bool allowsUnprotected(uint64_t flags = 0);
// Why the device needs PXC_ALLOW_UNPROTECTED; empty if it does not. `isNamed` is false if `auto` chose it.
std::string refusalOf(const DeviceInfo& device, bool isNamed);
// Throws PXC_ERROR_UNPROTECTED, with the remedy.
[[noreturn]] void refuseUnprotected(std::string_view cause);

}  // namespace pxc::api
