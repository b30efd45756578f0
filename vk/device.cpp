#include "vk/device.h"

#include <algorithm>
#include <mutex>

#include "vk/minimum_limits.h"

namespace pxc::vk {
namespace {

void openLoader() {
  static const VkResult result = volkInitialize();
  if (result != VK_SUCCESS) fail(PXC_ERROR_UNAVAILABLE, "there is no Vulkan loader; install libvulkan1");
}

// The core instance functions are the loader's own, so those of the first instance serve every later one.
void loadInstanceFunctions(VkInstance instance) {
  static std::once_flag once;
  std::call_once(once, volkLoadInstanceOnly, instance);
}

VkPhysicalDevice loadFunctionsFor(const pxc_vulkan_device& borrowed) {
  openLoader();
  loadInstanceFunctions(borrowed.instance);
  return borrowed.physical_device;
}

DeviceKind kindOf(VkPhysicalDeviceType type) {
  if (type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) return DeviceKind::Discrete;
  return type == VK_PHYSICAL_DEVICE_TYPE_CPU ? DeviceKind::Software : DeviceKind::Integrated;
}

}  // namespace

void check(VkResult result, const char* action) {
  if (result >= VK_SUCCESS) return;
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY) {
    fail(PXC_ERROR_OUT_OF_MEMORY, "Vulkan could not {}: out of memory", action);
  }
  if (result == VK_ERROR_DEVICE_LOST)
    fail(PXC_ERROR_DEVICE, "Vulkan could not {}: the device was lost", action);
  fail(PXC_ERROR_DEVICE, "Vulkan could not {}: error {}", action, static_cast<int>(result));
}

Instance createInstance(std::span<const char* const> extensions) {
  openLoader();
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "pixelcrypt",
                                      .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
  VkInstance instance = VK_NULL_HANDLE;
  const VkResult result = vkCreateInstance(&info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
    fail(PXC_ERROR_UNAVAILABLE, "there is no Vulkan driver; install your GPU's, or mesa-vulkan-drivers");
  }
  check(result, "start");
  loadInstanceFunctions(instance);
  return {instance, [](VkInstance owned) { vkDestroyInstance(owned, nullptr); }};
}

PhysicalDevice::PhysicalDevice(VkPhysicalDevice device)
    : handle(device), properties{}, capped(limitsAreCapped()) {
  vkGetPhysicalDeviceProperties(device, &properties);
  kind = kindOf(properties.deviceType);
  if (capped) capToMinimum(properties.limits);
}

std::optional<uint32_t> PhysicalDevice::queueFamily(VkQueueFlags flags,
                                                    const std::function<bool(uint32_t)>& test) const {
  const auto families =
      listOf<VkQueueFamilyProperties>(std::bind_front(vkGetPhysicalDeviceQueueFamilyProperties, handle));
  for (uint32_t family = 0; family < families.size(); ++family) {
    if ((families[family].queueFlags & flags) == flags && (!test || test(family))) return family;
  }
  return std::nullopt;
}

std::vector<PhysicalDevice> physicalDevices(VkInstance instance) {
  std::vector<PhysicalDevice> devices;
  for (VkPhysicalDevice handle :
       listOf<VkPhysicalDevice>(std::bind_front(vkEnumeratePhysicalDevices, instance))) {
    devices.emplace_back(handle);
  }
  std::stable_sort(devices.begin(), devices.end(),
                   [](const auto& a, const auto& b) { return a.kind < b.kind; });
  return devices;
}

Device::Device(Instance instance, const PhysicalDevice& physical, uint32_t queueFamily,
               std::span<const char* const> extensions)
    : instance_(std::move(instance)), physical_(physical) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = queueFamily,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  handles_ = {sizeof handles_, instance_.get(), physical.handle, VK_NULL_HANDLE, VK_NULL_HANDLE, queueFamily};
  check(vkCreateDevice(physical.handle, &info, nullptr, &handles_.device), "open the device");
  volkLoadDeviceTable(&functions_, handles_.device);
  owned_ = {handles_.device, [this](VkDevice owned) { functions_.vkDestroyDevice(owned, nullptr); }};
  functions_.vkGetDeviceQueue(handles_.device, queueFamily, 0, &handles_.queue);
}

Device::Device(const pxc_vulkan_device& borrowed)
    : physical_(loadFunctionsFor(borrowed)), handles_(borrowed) {
  if (!physical_.queueFamily(VK_QUEUE_COMPUTE_BIT,
                             [&](uint32_t family) { return family == borrowed.queue_family; })) {
    fail(PXC_ERROR_ARGUMENT, "queue family {} cannot compute", borrowed.queue_family);
  }
  volkLoadDeviceTable(&functions_, handles_.device);
}

}  // namespace pxc::vk
