// Which GPUs drive this machine's monitors, as the kernel's DRM devices in sysfs tell it.
#pragma once

#include <filesystem>
#include <string>

namespace pxc::app {

// Why a picture on the GPU at that PCI address may have to cross system RAM to reach a monitor; empty if not.
std::string detourToMonitors(const std::string& pciAddress, const std::filesystem::path& sysfs = "/sys");

}  // namespace pxc::app
