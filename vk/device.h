// A Vulkan device, ours or the application's, and owning types for what is made on it.
#pragma once

#include <pixelcrypt/vulkan.h>
#include <volk.h>

#include <atomic>
#include <functional>
#include <optional>
#include <vector>

#include "engine/backend.h"

namespace pxc::vk {

bool lacksMemory(VkResult result);
void check(VkResult result, const char* action);

template <typename T>
using Handle = std::unique_ptr<std::remove_pointer_t<T>, std::function<void(T)>>;

using Instance = std::shared_ptr<VkInstance_T>;

// Runs one of Vulkan's count-then-fill queries.
template <typename T, typename Query>
std::vector<T> listOf(Query query, const T& blank = {}) {
  uint32_t count = 0;
  const auto ask = [&](T* items) {
    if constexpr (std::is_void_v<decltype(query(&count, items))>) {
      query(&count, items);
    } else {
      check(query(&count, items), "enumerate devices or properties");
    }
  };
  ask(nullptr);
  std::vector<T> items(count, blank);
  if (count > 0) ask(items.data());
  items.resize(count);
  return items;
}

// Throws PXC_ERROR_UNAVAILABLE if there is no loader or no driver.
Instance createInstance(std::span<const char* const> extensions = {});

constexpr uint32_t kNvidia = 0x10de;

struct VideoFamily {
  uint32_t index;
  uint64_t codecs;  // PXC_VULKAN_DECODE_ flags
  bool reportsStatus;
  bool copies;  // whether it supports transfers, which Vulkan does not promise
};

struct PhysicalDevice {
  VkPhysicalDevice handle;
  VkPhysicalDeviceProperties properties;
  DeviceKind kind;
  bool capped;  // whether minimum_limits.h has capped its limits

  explicit PhysicalDevice(VkPhysicalDevice device);
  // Returns the first queue family that has these flags and passes the test.
  std::optional<uint32_t> queueFamily(VkQueueFlags flags,
                                      const std::function<bool(uint32_t)>& test = {}) const;
  // Returns a compute family, preferably with graphics too, so that the application can scale and present
  // pictures.
  std::optional<uint32_t> mainFamily() const;
  // Returns the families that decode H.264 or H.265.
  std::vector<VideoFamily> videoFamilies() const;
  // Returns the first of those that decode the most codecs.
  std::optional<VideoFamily> videoFamily() const;
  uint32_t queueCount(uint32_t family) const;
  bool offers(std::string_view extension) const;
};

// Whether a device is opened with its video decoder, if it has one.
enum class Video { Unused, Wanted };

// Lists the best device first. With Video::Wanted, devices that decode video rank highest.
std::vector<PhysicalDevice> physicalDevices(VkInstance instance, Video video = Video::Unused);

struct Queue {
  VkQueue handle;
  uint32_t family;
};

class Device : public NonCopyable {
 public:
  // It opens `queueCount` queues of each family, and uses the first.
  Device(Instance instance, const PhysicalDevice& physical, uint32_t queueFamily,
         std::vector<const char*> extensions = {}, Video video = Video::Unused, uint32_t queueCount = 1);
  explicit Device(const pxc_vulkan_device& borrowed);

  const pxc_vulkan_device& handles() const { return handles_; }
  // The device must have been opened with more than `index` queues.
  pxc_vulkan_device handlesWithQueues(uint32_t index) const;
  VkDevice handle() const { return handles_.device; }
  const PhysicalDevice& physical() const { return physical_; }
  const VkPhysicalDeviceLimits& limits() const { return physical_.properties.limits; }
  const VolkDeviceTable* operator->() const { return &functions_; }

  Queue mainQueue() const { return {handles_.queue, handles_.queue_family}; }
  std::optional<Queue> videoQueue() const {
    return videoFamily_ ? std::optional(Queue{handles_.video_queue, videoFamily_->index}) : std::nullopt;
  }
  // Its codecs are those that the device was opened with.
  const std::optional<VideoFamily>& videoFamily() const { return videoFamily_; }

  // Marks the device as lost. Its memory is undefined from then on, though the driver's calls may succeed.
  void noteLoss() const { lost_ = true; }
  void checkNotLost() const;

  // Sets concurrent sharing in the create info of a buffer or an image that both queues will use.
  template <typename Info>
  void shareAmongQueues(Info& info) const {
    if (families_.size() < 2) return;
    info.sharingMode = VK_SHARING_MODE_CONCURRENT;
    info.queueFamilyIndexCount = static_cast<uint32_t>(families_.size());
    info.pQueueFamilyIndices = families_.data();
  }

  template <typename T>
  using Destroy = void (*)(VkDevice, T, const VkAllocationCallbacks*);

  template <typename T>
  Handle<T> own(T object, Destroy<T> destroy) const {
    return {object, [device = handle(), destroy](T owned) { destroy(device, owned, nullptr); }};
  }

  template <typename T, typename Info>
  Handle<T> make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, T*),
                 Destroy<T> destroy, const Info& info, const char* action) const {
    T object = VK_NULL_HANDLE;
    check(create(handle(), &info, nullptr, &object), action);
    return own(object, destroy);
  }

 private:
  void borrowVideoQueue();

  Instance instance_;
  PhysicalDevice physical_;
  pxc_vulkan_device handles_{};
  std::vector<uint32_t> families_;
  std::optional<VideoFamily> videoFamily_;
  VolkDeviceTable functions_{};
  Handle<VkDevice> owned_;
  mutable std::atomic<bool> lost_ = false;
};

}  // namespace pxc::vk
