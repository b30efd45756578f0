#include "api/protection.h"

#include <fmt/ranges.h>
#include <pixelcrypt/engine.h>

#include <cstdlib>

namespace pxc::api {

std::string exposureOf(const DeviceInfo& device) {
  switch (device.kind) {
    case DeviceKind::Discrete:
      break;
    case DeviceKind::Integrated:
      return fmt::format("{} shares system RAM, so keys and plaintext are in it", device.name);
    case DeviceKind::Unknown:
      return fmt::format("{} may share system RAM, and then keys and plaintext are in it", device.name);
    case DeviceKind::Software:
      return fmt::format(
          "{} is a software GPU, which protects nothing: keys and plaintext are in host memory", device.name);
    case DeviceKind::Cpu:
      return "the cpu backend keeps keys and plaintext in host memory";
  }
  return "";
}

std::string warningFor(const DeviceInfo& device) {
  std::vector<std::string> warnings = device.caveats;
  if (device.kind != DeviceKind::Discrete) warnings.insert(warnings.begin(), exposureOf(device));
  return fmt::format("{}", fmt::join(warnings, "; "));
}

bool allowsUnprotected(uint64_t flags) {
  const char* setting = secure_getenv("PIXELCRYPT_ALLOW_UNPROTECTED");
  return (flags & PXC_ALLOW_UNPROTECTED) != 0 || (setting != nullptr && std::string_view(setting) == "1");
}

std::string refusalOf(const DeviceInfo& device, bool isNamed) {
  if (device.kind == DeviceKind::Cpu) return "";
  if (device.kind != DeviceKind::Discrete) return exposureOf(device);
  return device.backend == "gl" && !isNamed
             ? "OpenGL's timing is not protected, and its driver may map plaintext into the process"
             : "";
}

// The remedy comes first, because a long list of devices is cut short in pxc_error_message.
void refuseUnprotected(std::string_view cause) {
  fail(PXC_ERROR_UNPROTECTED,
       "no device can do this protected; use a discrete GPU, or accept that with PXC_ALLOW_UNPROTECTED or "
       "PIXELCRYPT_ALLOW_UNPROTECTED=1. {}",
       cause);
}

}  // namespace pxc::api
