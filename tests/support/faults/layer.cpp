// A Vulkan layer that injects the faults of faults.h on any driver. A device also caches each pipeline that
// it has compiled, so that a test can afford a new engine for every fault.
#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "tests/support/faults/faults.h"
#include "tests/support/faults/layer_chain.h"

// Looks up the next layer's function of that name, for a handle's device.
#define PXC_BELOW(function, handle) below<PFN_##function>(handle, #function)

namespace pxc::test {
namespace {

struct LayerDevice {
  VkDevice handle;
  PFN_vkGetDeviceProcAddr lookUp;
  std::map<std::string, void*> kept{};  // by their descriptions
  std::vector<std::function<void()>> disposals{};
};

std::recursive_mutex layerMutex;
PFN_vkGetInstanceProcAddr lookUpInInstance = nullptr;
std::map<void*, LayerDevice> layerDevices;

template <typename Function>
Function below(void* handle, const char* name) {
  const std::lock_guard lock(layerMutex);
  const LayerDevice& device = layerDevices.at(dispatchOf(handle));
  return reinterpret_cast<Function>(device.lookUp(device.handle, name));
}

template <size_t Size>
struct FunctionName {
  constexpr FunctionName(const char (&name)[Size]) { std::copy_n(name, Size, text); }  // NOLINT
  char text[Size]{};                                                                   // NOLINT
};

template <FunctionName Name, typename Function>
struct Fallible;

template <FunctionName Name, typename Handle, typename... Arguments>
struct Fallible<Name, VkResult (*)(Handle, Arguments...)> {
  static VkResult call(Handle handle, Arguments... arguments) {
    const bool allocates = std::string_view(Name.text) == "vkAllocateMemory";
    if (shouldFail(Fault::OutOfMemory) || (allocates && shouldFail(Fault::FailedAllocation)))
      return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    return below<decltype(&call)>(handle, Name.text)(handle, arguments...);
  }
};

VkResult submitOrDrop(VkQueue queue, uint32_t count, const VkSubmitInfo* given, VkFence fence) {
  if (shouldFail(Fault::OutOfMemory)) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  if (shouldFail(Fault::LossAtSubmit)) return VK_ERROR_DEVICE_LOST;
  std::vector<VkSubmitInfo> batches(given, given + count);
  if (shouldFail(Fault::LossAtWait) || shouldFail(Fault::SilentLoss)) {
    for (VkSubmitInfo& batch : batches) batch.commandBufferCount = 0;
  }
  return PXC_BELOW(vkQueueSubmit, queue)(queue, count, batches.data(), fence);
}

VkResult waitOrFail(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 all, uint64_t timeout) {
  if (shouldFail(Fault::OutOfMemory)) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  const VkResult result = PXC_BELOW(vkWaitForFences, device)(device, count, fences, all, timeout);
  return hasFired(Fault::LossAtWait) ? VK_ERROR_DEVICE_LOST : result;
}

std::string described(const char* kind, const void* bytes, size_t size) {
  return kind + std::string(static_cast<const char*>(bytes), size);
}

// Makes the object unless the device has one of that description. It lasts as long as the device.
template <typename Object, typename Make>
VkResult keep(VkDevice device, const std::string& description, Object* object, Make make,
              void (*destroy)(VkDevice, Object, const VkAllocationCallbacks*)) {
  if (shouldFail(Fault::OutOfMemory)) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  const std::lock_guard lock(layerMutex);
  LayerDevice& state = layerDevices.at(dispatchOf(device));
  if (!state.kept.contains(description)) {
    if (const VkResult result = make(); result != VK_SUCCESS) return result;
    state.kept[description] = *object;
    state.disposals.emplace_back([=, made = *object] { destroy(device, made, nullptr); });
  }
  *object = static_cast<Object>(state.kept[description]);
  return VK_SUCCESS;
}

VkResult keepShader(VkDevice device, const VkShaderModuleCreateInfo* info, const VkAllocationCallbacks* host,
                    VkShaderModule* shader) {
  return keep(
      device, described("shader", info->pCode, info->codeSize), shader,
      [&] { return PXC_BELOW(vkCreateShaderModule, device)(device, info, host, shader); },
      PXC_BELOW(vkDestroyShaderModule, device));
}

VkResult keepSetLayout(VkDevice device, const VkDescriptorSetLayoutCreateInfo* info,
                       const VkAllocationCallbacks* host, VkDescriptorSetLayout* layout) {
  return keep(
      device, described("set", info->pBindings, info->bindingCount * sizeof *info->pBindings), layout,
      [&] { return PXC_BELOW(vkCreateDescriptorSetLayout, device)(device, info, host, layout); },
      PXC_BELOW(vkDestroyDescriptorSetLayout, device));
}

// These assume what vk/pipeline.cpp creates: one at a time, with one set, the same push constants and a
// specialisation.
VkResult keepLayout(VkDevice device, const VkPipelineLayoutCreateInfo* info,
                    const VkAllocationCallbacks* host, VkPipelineLayout* layout) {
  return keep(
      device, described("layout", info->pSetLayouts, sizeof(void*)), layout,
      [&] { return PXC_BELOW(vkCreatePipelineLayout, device)(device, info, host, layout); },
      PXC_BELOW(vkDestroyPipelineLayout, device));
}

VkResult keepPipeline(VkDevice device, VkPipelineCache cache, uint32_t count,
                      const VkComputePipelineCreateInfo* info, const VkAllocationCallbacks* host,
                      VkPipeline* pipeline) {
  const VkSpecializationInfo& constants = *info->stage.pSpecializationInfo;
  std::string description = described("pipeline", &info->stage.module, sizeof(void*));
  if (constants.dataSize > 0) description += described("with", constants.pData, constants.dataSize);
  return keep(
      device, description, pipeline,
      [&] { return PXC_BELOW(vkCreateComputePipelines, device)(device, cache, count, info, host, pipeline); },
      PXC_BELOW(vkDestroyPipeline, device));
}

template <typename Object>
void skipDestroy(VkDevice /*device*/, Object /*object*/, const VkAllocationCallbacks* /*host*/) {}

VkResult openInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* host,
                      VkInstance* instance) {
  const std::lock_guard lock(layerMutex);
  lookUpInInstance =
      takeLink<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
          .pfnNextGetInstanceProcAddr;
  const auto create =
      reinterpret_cast<PFN_vkCreateInstance>(lookUpInInstance(VK_NULL_HANDLE, "vkCreateInstance"));
  return create(info, host, instance);
}

VkResult openDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                    const VkAllocationCallbacks* host, VkDevice* device) {
  const auto link =
      takeLink<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  const auto create =
      reinterpret_cast<PFN_vkCreateDevice>(link.pfnNextGetInstanceProcAddr(VK_NULL_HANDLE, "vkCreateDevice"));
  const VkResult result = create(physical, info, host, device);
  const std::lock_guard lock(layerMutex);
  if (result == VK_SUCCESS) layerDevices[dispatchOf(*device)] = {*device, link.pfnNextGetDeviceProcAddr};
  return result;
}

void closeDevice(VkDevice device, const VkAllocationCallbacks* host) {
  const auto destroy = PXC_BELOW(vkDestroyDevice, device);
  const std::lock_guard lock(layerMutex);
  const auto entry = layerDevices.extract(dispatchOf(device));
  for (auto& disposals = entry.mapped().disposals; !disposals.empty(); disposals.pop_back())
    disposals.back()();
  destroy(device, host);
}

#define PXC_FALLIBLE(function) PXC_REPLACED(function, (Fallible<#function, PFN_##function>::call))

PFN_vkVoidFunction deviceFunction(VkDevice device, const char* name) {
  static const Replacements kReplacements = {PXC_REPLACED(vkGetDeviceProcAddr, deviceFunction),
                                             PXC_REPLACED(vkDestroyDevice, closeDevice),
                                             PXC_REPLACED(vkQueueSubmit, submitOrDrop),
                                             PXC_REPLACED(vkWaitForFences, waitOrFail),
                                             PXC_REPLACED(vkCreateShaderModule, keepShader),
                                             PXC_REPLACED(vkCreateDescriptorSetLayout, keepSetLayout),
                                             PXC_REPLACED(vkCreatePipelineLayout, keepLayout),
                                             PXC_REPLACED(vkCreateComputePipelines, keepPipeline),
                                             PXC_REPLACED(vkDestroyShaderModule, skipDestroy),
                                             PXC_REPLACED(vkDestroyDescriptorSetLayout, skipDestroy),
                                             PXC_REPLACED(vkDestroyPipelineLayout, skipDestroy),
                                             PXC_REPLACED(vkDestroyPipeline, skipDestroy),
                                             PXC_FALLIBLE(vkAllocateCommandBuffers),
                                             PXC_FALLIBLE(vkAllocateDescriptorSets),
                                             PXC_FALLIBLE(vkAllocateMemory),
                                             PXC_FALLIBLE(vkBeginCommandBuffer),
                                             PXC_FALLIBLE(vkBindBufferMemory),
                                             PXC_FALLIBLE(vkBindImageMemory),
                                             PXC_FALLIBLE(vkCreateBuffer),
                                             PXC_FALLIBLE(vkCreateCommandPool),
                                             PXC_FALLIBLE(vkCreateDescriptorPool),
                                             PXC_FALLIBLE(vkCreateEvent),
                                             PXC_FALLIBLE(vkCreateFence),
                                             PXC_FALLIBLE(vkCreateImage),
                                             PXC_FALLIBLE(vkCreateImageView),
                                             PXC_FALLIBLE(vkCreateSemaphore),
                                             PXC_FALLIBLE(vkEndCommandBuffer),
                                             PXC_FALLIBLE(vkGetEventStatus),
                                             PXC_FALLIBLE(vkMapMemory),
                                             PXC_FALLIBLE(vkResetCommandPool),
                                             PXC_FALLIBLE(vkResetEvent),
                                             PXC_FALLIBLE(vkResetFences)};
  const auto replacement = kReplacements.find(name);
  return replacement != kReplacements.end() ? replacement->second : below<PFN_vkVoidFunction>(device, name);
}

PFN_vkVoidFunction instanceFunction(VkInstance instance, const char* name) {
  static const Replacements kReplacements = {
      PXC_REPLACED(vkGetInstanceProcAddr, instanceFunction), PXC_REPLACED(vkCreateInstance, openInstance),
      PXC_REPLACED(vkGetDeviceProcAddr, deviceFunction), PXC_REPLACED(vkCreateDevice, openDevice)};
  const auto replacement = kReplacements.find(name);
  const std::lock_guard lock(layerMutex);
  return replacement != kReplacements.end() ? replacement->second : lookUpInInstance(instance, name);
}

}  // namespace
}  // namespace pxc::test

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface* terms) {
  return pxc::test::negotiateInterface(*terms, pxc::test::instanceFunction, pxc::test::deviceFunction);
}
