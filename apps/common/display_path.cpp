#include "apps/common/display_path.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <sys/socket.h>

#include <algorithm>

#include "apps/common/monitors.h"

// Xlib is included last, since its macros clash with other names.
#include <X11/Xlib.h>

namespace pxc::app {
namespace {

bool drawsThroughWayland() {
  uint32_t count = 0;
  const char** names = glfwGetRequiredInstanceExtensions(&count);
  return std::ranges::count(std::span(names, count), std::string_view("VK_KHR_wayland_surface")) > 0;
}

// GPU memory reaches an X server through DRI3 or NVIDIA's own extension, and only on a local socket.
std::string detourThroughX11() {
  const Owned<Display, XCloseDisplay> display(XOpenDisplay(nullptr));
  if (!display) return "the display does not answer";
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  getsockname(ConnectionNumber(display.get()), reinterpret_cast<sockaddr*>(&address), &size);
  if (address.ss_family != AF_UNIX) return "the display is reached over a network";
  const auto has = [&](const char* extension) {
    std::array<int, 3> numbers{};
    return XQueryExtension(display.get(), extension, numbers.data(), &numbers[1], &numbers[2]) != 0;
  };
  return (has("DRI3") || has("NV-GLX")) && !has("VNC-EXTENSION") ? "" : "the display is a virtual one";
}

}  // namespace

std::string detourFrom(const vk::PhysicalDevice& physical) {
  if (physical.kind != DeviceKind::Discrete) return "";
  if (std::string detour = drawsThroughWayland() ? "" : detourThroughX11(); !detour.empty()) return detour;
  if (!physical.offers(VK_EXT_PCI_BUS_INFO_EXTENSION_NAME)) return "its driver does not say which GPU it is";
  VkPhysicalDevicePCIBusInfoPropertiesEXT pci{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &pci};
  vkGetPhysicalDeviceProperties2(physical.handle, &properties);
  return detourToMonitors(
      fmt::format("{:04x}:{:02x}:{:02x}.{:x}", pci.pciDomain, pci.pciBus, pci.pciDevice, pci.pciFunction));
}

}  // namespace pxc::app
