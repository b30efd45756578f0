#include "apps/common/surface.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

namespace pxc::app {
namespace {

vk::Handle<VkSurfaceKHR> createSurface(const VulkanWindow& window) {
  VkInstance instance = window.instance().get();
  VkSurfaceKHR surface = VK_NULL_HANDLE;
  vk::check(glfwCreateWindowSurface(instance, window.handle(), nullptr, &surface), "draw in the window");
  return {surface, [instance](VkSurfaceKHR owned) { vkDestroySurfaceKHR(instance, owned, nullptr); }};
}

vk::Device deviceFor(const vk::Instance& instance, VkSurfaceKHR surface, vk::Video video) {
  for (const vk::PhysicalDevice& physical : vk::physicalDevices(instance.get(), video)) {
    const auto presents = [&](uint32_t family) {
      VkBool32 supported = VK_FALSE;
      vkGetPhysicalDeviceSurfaceSupportKHR(physical.handle, family, surface, &supported);
      return supported == VK_TRUE;
    };
    if (const auto family = physical.queueFamily(VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, presents))
      return {instance, physical, *family, {VK_KHR_SWAPCHAIN_EXTENSION_NAME}, video};
  }
  fail(PXC_ERROR_UNAVAILABLE, "no Vulkan device can draw on this display; --headless works without one");
}

}  // namespace

Surface::Surface(const VulkanWindow& window, vk::Video video)
    : window_(window),
      surface_(createSurface(window)),
      device_(deviceFor(window.instance(), surface_.get(), video)),
      commands_(device_),
      swapchain_(device_, surface_.get()) {}

}  // namespace pxc::app
