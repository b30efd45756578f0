#include "vk/driver.h"

#include <cstdlib>

namespace pxc::vk {
namespace {

constexpr uint32_t mesaVersion(uint32_t year, uint32_t release) {
  return VK_MAKE_API_VERSION(0, year, release, 0);
}

constexpr uint32_t kFirstNvidiaWithVideo = 535;

struct DriverSwitch {
  const char* variable;
  const char* value;
};

DriverSwitch switchOf(VkDriverId driver, uint32_t version) {
  if (driver == VK_DRIVER_ID_MESA_RADV)
    return {version >= mesaVersion(26, 1) ? "RADV_EXPERIMENTAL" : "RADV_PERFTEST", "video_decode"};
  return version >= mesaVersion(25, 1) ? DriverSwitch{"ANV_DEBUG", "video-decode"}
                                       : DriverSwitch{"ANV_VIDEO_DECODE", "1"};
}

std::string remedyForMesa(const PhysicalDevice& physical, VkDriverId driver) {
  if (physical.offers(VK_KHR_VIDEO_DECODE_QUEUE_EXTENSION_NAME))
    return ", since its Mesa was built without that codec, as Fedora's is; install a build that has it";
  const uint32_t version = physical.properties.driverVersion;
  if (version < mesaVersion(23, 1)) return "; Mesa has one from version 23.1";
  const auto [variable, value] = switchOf(driver, version);
  const char* setting = secure_getenv(variable);
  const bool isSet = setting != nullptr && std::string_view(setting).find(value) != std::string_view::npos;
  return fmt::format("{} {}={} in the environment", isSet ? ", even with" : " without", variable, value);
}

std::string remedyFor(const PhysicalDevice& physical) {
  const VkDriverId driver = driverIdOf(physical);
  if (driver == VK_DRIVER_ID_MESA_RADV || driver == VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA)
    return remedyForMesa(physical, driver);
  if (physical.properties.vendorID != kNvidia) return "";
  // Older headers have no name for NVK's id.
  const bool isNvk = driver == 24;
  const uint32_t version = physical.properties.driverVersion >> 22;
  if (!isNvk && version >= kFirstNvidiaWithVideo) return "";
  return fmt::format(" under {}; install NVIDIA's driver {} or later",
                     isNvk ? "NVK" : fmt::format("driver {}", version), kFirstNvidiaWithVideo);
}

}  // namespace

VkDriverId driverIdOf(const PhysicalDevice& physical) {
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
  if (physical.properties.apiVersion >= VK_API_VERSION_1_1 &&
      physical.offers(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME))
    vkGetPhysicalDeviceProperties2(physical.handle, &properties);
  return driver.driverID;
}

std::string whyNoDecoder(const PhysicalDevice& physical, std::string_view codec) {
  return fmt::format("{} has no Vulkan video decoder for {}{}", physical.properties.deviceName, codec,
                     remedyFor(physical));
}

}  // namespace pxc::vk
