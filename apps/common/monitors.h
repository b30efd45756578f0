// Finds which GPUs drive this machine's monitors, from the kernel's DRM devices in sysfs.
#pragma once

#include <filesystem>
#include <string>

namespace pxc::app {

// Returns why a picture on the GPU at that PCI address may have to cross system RAM to reach a monitor, or
// nothing if it need not.
std::string detourToMonitors(const std::string& pciAddress, const std::filesystem::path& sysfs = "/sys");

}  // namespace pxc::app
