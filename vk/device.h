// A Vulkan device, ours or the application's, and owning types for what is made on it.
#pragma once

#include <pixelcrypt/vulkan.h>
#include <volk.h>

#include <functional>
#include <optional>
#include <vector>

#include "core/backend.h"

namespace pxc::vk {

void check(VkResult result, const char* action);

template <typename T>
using Handle = std::unique_ptr<std::remove_pointer_t<T>, std::function<void(T)>>;

using Instance = std::shared_ptr<VkInstance_T>;

// Runs one of Vulkan's count-then-fill queries.
template <typename T, typename Query>
std::vector<T> listOf(Query query) {
  uint32_t count = 0;
  query(&count, nullptr);
  std::vector<T> items(count);
  query(&count, items.data());
  items.resize(count);
  return items;
}

// Throws PXC_ERROR_UNAVAILABLE if there is no loader or no driver.
Instance createInstance(std::span<const char* const> extensions = {});

struct PhysicalDevice {
  VkPhysicalDevice handle;
  VkPhysicalDeviceProperties properties;
  DeviceKind kind;
  bool capped;  // its limits, by minimum_limits.h

  explicit PhysicalDevice(VkPhysicalDevice device);
  // The first that has these abilities and passes the test.
  std::optional<uint32_t> queueFamily(VkQueueFlags flags,
                                      const std::function<bool(uint32_t)>& test = {}) const;
};

// The best first.
std::vector<PhysicalDevice> physicalDevices(VkInstance instance);

class Device : public Pinned {
 public:
  Device(Instance instance, const PhysicalDevice& physical, uint32_t queueFamily,
         std::span<const char* const> extensions = {});
  explicit Device(const pxc_vulkan_device& borrowed);

  const pxc_vulkan_device& handles() const { return handles_; }
  VkDevice handle() const { return handles_.device; }
  const PhysicalDevice& physical() const { return physical_; }
  const VkPhysicalDeviceLimits& limits() const { return physical_.properties.limits; }
  const VolkDeviceTable* operator->() const { return &functions_; }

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
  Instance instance_;
  PhysicalDevice physical_;
  pxc_vulkan_device handles_{};
  VolkDeviceTable functions_{};
  Handle<VkDevice> owned_;
};

}  // namespace pxc::vk
