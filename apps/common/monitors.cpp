#include "apps/common/monitors.h"

#include <fmt/format.h>

#include <fstream>

namespace pxc::app {
namespace {

namespace fs = std::filesystem;

std::string firstWordIn(const fs::path& path) {
  std::string word;
  std::ifstream(path) >> word;
  return word;
}

}  // namespace

// A compositor draws on one GPU, and no client is told which, so a monitor on any other GPU counts.
std::string detourToMonitors(const std::string& pciAddress, const fs::path& sysfs) {
  bool drivesMonitor = false;
  bool hasConnectors = false;
  std::error_code error;
  for (const fs::path& entry : fs::directory_iterator(sysfs / "class/drm", error)) {
    const std::string name = entry.filename();
    const size_t dash = name.find('-');
    if (dash == std::string::npos) continue;
    const bool isOurs =
        fs::canonical(entry.parent_path() / name.substr(0, dash) / "device", error).filename() == pciAddress;
    const bool isInUse =
        firstWordIn(entry / "status") == "connected" && firstWordIn(entry / "enabled") == "enabled";
    if (isInUse && !isOurs) return fmt::format("another GPU drives the monitor {}", name.substr(dash + 1));
    hasConnectors = hasConnectors || isOurs;
    // NVIDIA's X driver sets modes without the kernel, which then reports an active connector as disabled.
    drivesMonitor = drivesMonitor || (isOurs && firstWordIn(entry / "status") == "connected");
  }
  // Without kernel mode setting there are no connectors, and the GPU that the machine booted on has the
  // monitor.
  if (!hasConnectors) drivesMonitor = firstWordIn(sysfs / "bus/pci/devices" / pciAddress / "boot_vga") == "1";
  return drivesMonitor ? "" : "no monitor is known to be connected to it";
}

}  // namespace pxc::app
