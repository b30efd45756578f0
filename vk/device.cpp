#include "vk/device.h"

#include <algorithm>
#include <bit>
#include <mutex>

#include "vk/minimum_limits.h"

namespace pxc::vk {
namespace {

constexpr std::array kVideoExtensions = {VK_KHR_SYNCHRONIZATION_2_EXTENSION_NAME,
                                         VK_KHR_VIDEO_QUEUE_EXTENSION_NAME,
                                         VK_KHR_VIDEO_DECODE_QUEUE_EXTENSION_NAME};

struct CodecExtension {
  uint64_t flag;
  VkVideoCodecOperationFlagsKHR operation;
  const char* name;
};

constexpr std::array kCodecExtensions = {
    CodecExtension{PXC_VULKAN_DECODE_H264, VK_VIDEO_CODEC_OPERATION_DECODE_H264_BIT_KHR,
                   VK_KHR_VIDEO_DECODE_H264_EXTENSION_NAME},
    CodecExtension{PXC_VULKAN_DECODE_H265, VK_VIDEO_CODEC_OPERATION_DECODE_H265_BIT_KHR,
                   VK_KHR_VIDEO_DECODE_H265_EXTENSION_NAME}};

// The loader fails if none of its drivers has a device.
VkResult enumerateDevices(VkInstance instance, uint32_t* count, VkPhysicalDevice* devices) {
  const VkResult result = vkEnumeratePhysicalDevices(instance, count, devices);
  if (result != VK_ERROR_INITIALIZATION_FAILED) return result;
  *count = 0;
  return VK_SUCCESS;
}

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

std::vector<VkQueueFamilyProperties> familiesOf(VkPhysicalDevice device) {
  return listOf<VkQueueFamilyProperties>(std::bind_front(vkGetPhysicalDeviceQueueFamilyProperties, device));
}

DeviceKind kindOf(VkPhysicalDeviceType type) {
  if (type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) return DeviceKind::Discrete;
  return type == VK_PHYSICAL_DEVICE_TYPE_CPU ? DeviceKind::Software : DeviceKind::Integrated;
}

}  // namespace

bool lacksMemory(VkResult result) {
  return result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
         result == VK_ERROR_MEMORY_MAP_FAILED || result == VK_ERROR_TOO_MANY_OBJECTS;
}

void check(VkResult result, const char* action) {
  if (result >= VK_SUCCESS) return;
  if (lacksMemory(result))
    fail(PXC_ERROR_OUT_OF_MEMORY, "Vulkan could not {}: out of memory; close other programs that use the GPU",
         action);
  if (result == VK_ERROR_DEVICE_LOST)
    fail(PXC_ERROR_DEVICE, "Vulkan could not {}: the device was lost; start again", action);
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
  const auto families = familiesOf(handle);
  for (uint32_t family = 0; family < families.size(); ++family) {
    if ((families[family].queueFlags & flags) == flags && (!test || test(family))) return family;
  }
  return std::nullopt;
}

std::optional<uint32_t> PhysicalDevice::mainFamily() const {
  const auto family = queueFamily(VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT);
  return family ? family : queueFamily(VK_QUEUE_COMPUTE_BIT);
}

uint32_t PhysicalDevice::queueCount(uint32_t family) const {
  return familiesOf(handle).at(family).queueCount;
}

bool PhysicalDevice::offers(std::string_view extension) const {
  return std::ranges::any_of(
      listOf<VkExtensionProperties>(std::bind_front(vkEnumerateDeviceExtensionProperties, handle, nullptr)),
      [&](const VkExtensionProperties& offered) { return extension == offered.extensionName; });
}

std::vector<VideoFamily> PhysicalDevice::videoFamilies() const {
  if (properties.apiVersion < VK_API_VERSION_1_1 ||
      !std::ranges::all_of(kVideoExtensions, std::bind_front(&PhysicalDevice::offers, this)))
    return {};
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties2(handle, &count, nullptr);
  std::vector<VkQueueFamilyQueryResultStatusPropertiesKHR> statuses(
      count, {VK_STRUCTURE_TYPE_QUEUE_FAMILY_QUERY_RESULT_STATUS_PROPERTIES_KHR});
  std::vector<VkQueueFamilyVideoPropertiesKHR> codecs(count);
  std::vector<VkQueueFamilyProperties2> families(count);
  for (uint32_t i = 0; i < count; ++i) {
    codecs[i] = {VK_STRUCTURE_TYPE_QUEUE_FAMILY_VIDEO_PROPERTIES_KHR, &statuses[i]};
    families[i] = {VK_STRUCTURE_TYPE_QUEUE_FAMILY_PROPERTIES_2, &codecs[i]};
  }
  vkGetPhysicalDeviceQueueFamilyProperties2(handle, &count, families.data());
  std::vector<VideoFamily> found;
  for (uint32_t i = 0; i < count; ++i) {
    uint64_t flags = 0;
    for (const CodecExtension& codec : kCodecExtensions) {
      if ((codecs[i].videoCodecOperations & codec.operation) != 0 && offers(codec.name)) flags |= codec.flag;
    }
    if (flags == 0) continue;
    const VkQueueFamilyProperties& family = families[i].queueFamilyProperties;
    // A picture may be only a part of its image.
    const VkExtent3D step = family.minImageTransferGranularity;
    const bool copies =
        (family.queueFlags & VK_QUEUE_TRANSFER_BIT) != 0 && step.width == 1 && step.height == 1;
    found.push_back({i, flags, statuses[i].queryResultStatusSupport == VK_TRUE, copies && !capped});
  }
  return found;
}

std::optional<VideoFamily> PhysicalDevice::videoFamily() const {
  const std::vector<VideoFamily> families = videoFamilies();
  if (families.empty()) return std::nullopt;
  return std::ranges::max(families, {},
                          [](const VideoFamily& family) { return std::popcount(family.codecs); });
}

std::vector<PhysicalDevice> physicalDevices(VkInstance instance, Video video) {
  std::vector<PhysicalDevice> devices;
  for (VkPhysicalDevice handle : listOf<VkPhysicalDevice>(std::bind_front(enumerateDevices, instance))) {
    devices.emplace_back(handle);
  }
  std::stable_sort(devices.begin(), devices.end(),
                   [](const auto& a, const auto& b) { return a.kind < b.kind; });
  if (video == Video::Wanted) {
    std::stable_partition(devices.begin(), devices.end(),
                          [](const PhysicalDevice& device) { return device.videoFamily().has_value(); });
  }
  return devices;
}

Device::Device(Instance instance, const PhysicalDevice& physical, uint32_t queueFamily,
               std::vector<const char*> extensions, Video video, uint32_t queueCount)
    : instance_(std::move(instance)), physical_(physical), families_{queueFamily} {
  if (video == Video::Wanted) videoFamily_ = physical.videoFamily();
  if (videoFamily_) {
    extensions.insert(extensions.end(), kVideoExtensions.begin(), kVideoExtensions.end());
    for (const CodecExtension& codec : kCodecExtensions) {
      if ((videoFamily_->codecs & codec.flag) != 0) extensions.push_back(codec.name);
    }
    if (videoFamily_->index != queueFamily) families_.push_back(videoFamily_->index);
  }
  const std::vector<float> priorities(queueCount, 1);
  std::vector<VkDeviceQueueCreateInfo> queues;
  for (const uint32_t family : families_)
    queues.push_back(
        {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, queueCount, priorities.data()});
  VkPhysicalDeviceSynchronization2Features videoFeatures{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SYNCHRONIZATION_2_FEATURES, nullptr, VK_TRUE};
  void* features = videoFamily_ ? &videoFeatures : nullptr;
  VkPhysicalDeviceTimelineSemaphoreFeatures timelineFeatures{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, features, VK_TRUE};
  // A device that offers the extension must support its feature.
  const bool hasTimelines = physical.properties.apiVersion >= VK_API_VERSION_1_1 &&
                            physical.offers(VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME);
  if (hasTimelines) {
    extensions.push_back(VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME);
    features = &timelineFeatures;
  }
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = features,
                                .queueCreateInfoCount = static_cast<uint32_t>(queues.size()),
                                .pQueueCreateInfos = queues.data(),
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  handles_ = {sizeof handles_,
              instance_.get(),
              physical.handle,
              VK_NULL_HANDLE,
              VK_NULL_HANDLE,
              queueFamily,
              hasTimelines ? PXC_VULKAN_TIMELINE_SEMAPHORES : 0};
  check(vkCreateDevice(physical.handle, &info, nullptr, &handles_.device), "open the device");
  volkLoadDeviceTable(&functions_, handles_.device);
  owned_ = {handles_.device, [this](VkDevice owned) { functions_.vkDestroyDevice(owned, nullptr); }};
  if (videoFamily_) {
    handles_.flags |= videoFamily_->codecs;
    handles_.video_queue_family = videoFamily_->index;
  }
  handles_ = handlesWithQueues(0);
}

pxc_vulkan_device Device::handlesWithQueues(uint32_t index) const {
  pxc_vulkan_device handles = handles_;
  functions_.vkGetDeviceQueue(handle(), handles.queue_family, index, &handles.queue);
  if (videoFamily_) functions_.vkGetDeviceQueue(handle(), videoFamily_->index, index, &handles.video_queue);
  return handles;
}

Device::Device(const pxc_vulkan_device& borrowed)
    : physical_(loadFunctionsFor(borrowed)), handles_(borrowed), families_{borrowed.queue_family} {
  if (!physical_.queueFamily(VK_QUEUE_COMPUTE_BIT,
                             [&](uint32_t family) { return family == borrowed.queue_family; })) {
    fail(PXC_ERROR_ARGUMENT, "queue family {} does not support compute", borrowed.queue_family);
  }
  volkLoadDeviceTable(&functions_, handles_.device);
  borrowVideoQueue();
}

void Device::borrowVideoQueue() {
  const uint64_t codecs = handles_.flags & (PXC_VULKAN_DECODE_H264 | PXC_VULKAN_DECODE_H265);
  if (codecs == 0) return;
  const uint32_t index = handles_.video_queue_family;
  const std::vector<VideoFamily> offered = physical_.videoFamilies();
  const auto family = std::ranges::find(offered, index, &VideoFamily::index);
  if (family == offered.end() || (family->codecs & codecs) != codecs)
    fail(PXC_ERROR_ARGUMENT, "queue family {} does not decode each codec that the flags name", index);
  if (handles_.video_queue == VK_NULL_HANDLE || functions_.vkCreateVideoSessionKHR == nullptr)
    fail(PXC_ERROR_ARGUMENT, "a PXC_VULKAN_DECODE_ flag needs a video queue, and the video extensions");
  videoFamily_ = *family;
  videoFamily_->codecs = codecs;
  if (index != handles_.queue_family) families_.push_back(index);
}

void Device::checkNotLost() const {
  if (lost_) check(VK_ERROR_DEVICE_LOST, "continue");
}

}  // namespace pxc::vk
