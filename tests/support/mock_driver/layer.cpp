#include "tests/support/mock_driver/layer.h"

#include <cstdio>
#include <cstdlib>

namespace pxc::test::mock {
namespace {

using LookUp = std::function<PFN_vkVoidFunction(const char*)>;

// The chain is never destroyed, since a program's own statics may hold a device.
struct Chain {
  std::recursive_mutex mutex;
  Model model;
  std::map<void*, LookUp> lookUps;
};

Chain& chain() {
  static auto* const kChain = new Chain;
  return *kChain;
}

VkResult createInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* host,
                        VkInstance* instance) {
  const auto lock = lockMock();
  const char* description = secure_getenv("PIXELCRYPT_MOCK_DRIVER");
  chain().model = modelOf(description != nullptr ? description : "");
  const PFN_vkGetInstanceProcAddr lookUp =
      takeLink<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
          .pfnNextGetInstanceProcAddr;
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(lookUp(VK_NULL_HANDLE, "vkCreateInstance"))(
      info, host, instance);
  if (result != VK_SUCCESS) return result;
  // These are looked up now, since later the loader would answer with the top of the chain.
  Replacements below = capabilityFunctions();
  for (auto& [name, function] : below) function = lookUp(*instance, std::string(name).c_str());
  chain().lookUps[dispatchOf(*instance)] = [below, lookUp, made = *instance](const char* name) {
    return below.contains(name) ? below.at(name) : lookUp(made, name);
  };
  return result;
}

// llvmpipe has one queue, and none of the extensions that the mock adds.
VkResult createDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                      const VkAllocationCallbacks* host, VkDevice* device) {
  const auto link =
      takeLink<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  std::vector<const char*> extensions(info->ppEnabledExtensionNames,
                                      info->ppEnabledExtensionNames + info->enabledExtensionCount);
  std::erase_if(extensions, [](std::string_view name) { return name.starts_with("VK_KHR_video"); });
  VkDeviceCreateInfo real = *info;
  real.queueCreateInfoCount = 1;
  real.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
  real.ppEnabledExtensionNames = extensions.data();
  const auto create =
      reinterpret_cast<PFN_vkCreateDevice>(link.pfnNextGetInstanceProcAddr(VK_NULL_HANDLE, "vkCreateDevice"));
  const VkResult result = create(physical, &real, host, device);
  const auto lock = lockMock();
  if (result == VK_SUCCESS)
    chain().lookUps[dispatchOf(*device)] = std::bind_front(link.pfnNextGetDeviceProcAddr, *device);
  return result;
}

PFN_vkVoidFunction deviceFunction(VkDevice device, const char* name) {
  for (const Replacements& some :
       {Replacements{PXC_REPLACED(vkGetDeviceProcAddr, deviceFunction)}, memoryFunctions(), queueFunctions(),
        imageFunctions(), decoderFunctions()}) {
    if (some.contains(name)) return some.at(name);
  }
  return nextFunction(device, name);
}

PFN_vkVoidFunction instanceFunction(VkInstance instance, const char* name) {
  Replacements all = {
      PXC_REPLACED(vkGetInstanceProcAddr, instanceFunction), PXC_REPLACED(vkCreateInstance, createInstance),
      PXC_REPLACED(vkGetDeviceProcAddr, deviceFunction), PXC_REPLACED(vkCreateDevice, createDevice)};
  all.merge(capabilityFunctions());
  if (all.contains(name)) return all.at(name);
  return instance != VK_NULL_HANDLE ? nextFunction(instance, name) : nullptr;
}

}  // namespace

const Model& model() { return chain().model; }

std::unique_lock<std::recursive_mutex> lockMock() { return std::unique_lock(chain().mutex); }

PFN_vkVoidFunction nextFunction(void* handle, const char* name) {
  const auto lock = lockMock();
  return chain().lookUps.at(dispatchOf(handle))(name);
}

void require(bool holds, const char* rule) {
  if (holds) return;
  (void)std::fprintf(stderr, "Mock driver: %s\n", rule);
  std::abort();
}

}  // namespace pxc::test::mock

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface* negotiation) {
  return pxc::test::negotiateInterface(*negotiation, pxc::test::mock::instanceFunction,
                                       pxc::test::mock::deviceFunction);
}
