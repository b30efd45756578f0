// What any Vulkan layer needs to take its place in the loader's chain.
#pragma once

#include <vulkan/vk_layer.h>

#include <map>
#include <string_view>

// An entry of a layer's Replacements. The cast checks the signature.
#define PXC_REPLACED(function, by) \
  { #function, reinterpret_cast < PFN_vkVoidFunction>(PFN_##function{by}) }

namespace pxc::test {

using Replacements = std::map<std::string_view, PFN_vkVoidFunction>;

// A device, its queues and its command buffers all start with the same pointer. So do an instance and its
// physical devices.
inline void* dispatchOf(void* handle) { return *static_cast<void**>(handle); }

// Returns this layer's link in the loader's chain, and advances the chain for the next layer.
template <typename LayerInfo>
auto takeLink(const void* chain, VkStructureType type) {
  const auto* info = static_cast<const LayerInfo*>(chain);
  while (info->sType != type || info->function != VK_LAYER_LINK_INFO)
    info = static_cast<const LayerInfo*>(info->pNext);
  const auto link = *info->u.pLayerInfo;
  const_cast<LayerInfo*>(info)->u.pLayerInfo = link.pNext;
  return link;
}

inline VkResult negotiateInterface(VkNegotiateLayerInterface& terms,
                                   PFN_vkGetInstanceProcAddr instanceFunction,
                                   PFN_vkGetDeviceProcAddr deviceFunction) {
  terms.loaderLayerInterfaceVersion = 2;
  terms.pfnGetInstanceProcAddr = instanceFunction;
  terms.pfnGetDeviceProcAddr = deviceFunction;
  terms.pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}

}  // namespace pxc::test
