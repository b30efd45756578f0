#include "apps/common/swapchain.h"

#include <algorithm>

#include "apps/common/glfw.h"

namespace pxc::app {
namespace {

// A hidden window may never release an image, and the audio must keep playing.
constexpr uint64_t kAcquireNanoseconds = 50000000;
constexpr auto kCheckInterval = std::chrono::milliseconds(500);

void checkSurface(VkResult result, const char* action) {
  if (result == VK_ERROR_SURFACE_LOST_KHR) throw Error(PXC_ERROR_DEVICE, kWindowIsGone);
  vk::check(result, action);
}

// NVIDIA's driver fails here on an X server that it does not drive.
template <typename T, typename Query>
std::vector<T> offered(Query query, VkPhysicalDevice device, VkSurfaceKHR surface) {
  return vk::listOf<T>([&](uint32_t* count, T* items) {
    checkSurface(query(device, surface, count, items), "draw on this display");
  });
}

// The pixels are sRGB already, so the format must not encode them again.
VkSurfaceFormatKHR formatFor(VkPhysicalDevice device, VkSurfaceKHR surface) {
  for (const auto& format :
       offered<VkSurfaceFormatKHR>(vkGetPhysicalDeviceSurfaceFormatsKHR, device, surface)) {
    const bool plain = format.format == VK_FORMAT_B8G8R8A8_UNORM ||
                       format.format == VK_FORMAT_R8G8B8A8_UNORM ||
                       format.format == VK_FORMAT_A2R10G10B10_UNORM_PACK32 ||
                       format.format == VK_FORMAT_A2B10G10R10_UNORM_PACK32;
    if (plain && format.colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR) return format;
  }
  fail(PXC_ERROR_UNSUPPORTED, "the display has no 8-bit or 10-bit RGB format");
}

// Neither mode tears. With FIFO, presenting to a hidden window can block until it is shown on Wayland, and
// for a second on Xwayland, which stops the audio too. Every driver offers the mailbox on Wayland.
VkPresentModeKHR presentModeFor(VkPhysicalDevice device, VkSurfaceKHR surface) {
  const auto modes = offered<VkPresentModeKHR>(vkGetPhysicalDeviceSurfacePresentModesKHR, device, surface);
  return std::ranges::count(modes, VK_PRESENT_MODE_MAILBOX_KHR) > 0 ? VK_PRESENT_MODE_MAILBOX_KHR
                                                                    : VK_PRESENT_MODE_FIFO_KHR;
}

// Mailbox mode needs three images, so that one is free while one is shown and one waits.
uint32_t imageCountFor(VkPresentModeKHR mode, const VkSurfaceCapabilitiesKHR& limits) {
  const uint32_t wanted = std::max(limits.minImageCount, mode == VK_PRESENT_MODE_MAILBOX_KHR ? 3U : 1U);
  return limits.maxImageCount == 0 ? wanted : std::min(wanted, limits.maxImageCount);
}

}  // namespace

Swapchain::Swapchain(const vk::Device& device, VkSurfaceKHR surface)
    : device_(device),
      surface_(surface),
      ready_(device.make(device->vkCreateSemaphore, device->vkDestroySemaphore,
                         VkSemaphoreCreateInfo{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO},
                         "make a semaphore")) {}

Swapchain::~Swapchain() { device_->vkDeviceWaitIdle(device_.handle()); }

VkSurfaceCapabilitiesKHR Swapchain::capabilities() const {
  VkSurfaceCapabilitiesKHR limits{};
  checkSurface(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(device_.physical().handle, surface_, &limits),
               "examine the window");
  return limits;
}

void Swapchain::checkWindow() {
  const auto now = std::chrono::steady_clock::now();
  if (now < nextCheck_) return;
  nextCheck_ = now + kCheckInterval;
  capabilities();
}

void Swapchain::create(Size windowSize) {
  const VkSurfaceCapabilitiesKHR limits = capabilities();
  if ((limits.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_DST_BIT) == 0)
    fail(PXC_ERROR_UNSUPPORTED, "the driver cannot copy to a window");
  size_ = {std::clamp(windowSize.width, limits.minImageExtent.width, limits.maxImageExtent.width),
           std::clamp(windowSize.height, limits.minImageExtent.height, limits.maxImageExtent.height)};
  if (size_.width == 0 || size_.height == 0) return;

  const VkSurfaceFormatKHR format = formatFor(device_.physical().handle, surface_);
  const VkPresentModeKHR mode = presentModeFor(device_.physical().handle, surface_);
  const VkCompositeAlphaFlagsKHR alphas = limits.supportedCompositeAlpha;
  const VkSwapchainCreateInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
      .surface = surface_,
      .minImageCount = imageCountFor(mode, limits),
      .imageFormat = format.format,
      .imageColorSpace = format.colorSpace,
      .imageExtent = {size_.width, size_.height},
      .imageArrayLayers = 1,
      .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
      // Any other transform would promise that the pictures are already rotated to suit the screen.
      .preTransform = (limits.supportedTransforms & VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR) != 0
                          ? VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR
                          : limits.currentTransform,
      // The lowest supported bit is the opaque mode, if the surface has it.
      .compositeAlpha = static_cast<VkCompositeAlphaFlagBitsKHR>(alphas & -alphas),
      .presentMode = mode,
      .clipped = VK_TRUE,
      .oldSwapchain = swapchain_.get()};
  vk::check(device_->vkDeviceWaitIdle(device_.handle()), "finish its work");
  swapchain_ = device_.make(device_->vkCreateSwapchainKHR, device_->vkDestroySwapchainKHR, info,
                            "make the window's images");
  images_ = vk::listOf<VkImage>(
      std::bind_front(device_->vkGetSwapchainImagesKHR, device_.handle(), swapchain_.get()));
  madeFor_ = windowSize;
}

std::optional<Swapchain::Target> Swapchain::acquire(Size windowSize) {
  try {
    if (madeFor_ != windowSize) create(windowSize);
  } catch (const Error&) {
    // The window may go between any two calls, and then that is the cause to report.
    capabilities();
    throw;
  }
  if (madeFor_ != windowSize) return std::nullopt;
  uint32_t index = 0;
  const VkResult result = device_->vkAcquireNextImageKHR(
      device_.handle(), swapchain_.get(), kAcquireNanoseconds, ready_.get(), VK_NULL_HANDLE, &index);
  if (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR) return Target{images_.at(index), index};
  if (result == VK_ERROR_OUT_OF_DATE_KHR) {
    madeFor_.reset();
  } else {
    checkSurface(result, "take the window's image");
  }
  return std::nullopt;
}

bool Swapchain::present(const Target& target) {
  VkSwapchainKHR swapchain = swapchain_.get();
  const VkPresentInfoKHR info{.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                              .swapchainCount = 1,
                              .pSwapchains = &swapchain,
                              .pImageIndices = &target.index};
  const VkResult result = device_->vkQueuePresentKHR(device_.handles().queue, &info);
  if (result == VK_ERROR_OUT_OF_DATE_KHR) {
    madeFor_.reset();
    return false;
  }
  checkSurface(result, "show the picture");
  return true;
}

bool Swapchain::show(vk::Commands& commands, Size windowSize,
                     const std::function<void(VkImage, Size)>& draw) {
  const std::optional<Target> target = acquire(windowSize);
  if (!target) return false;
  commands.begin();
  commands.clear(target->image, {{0, 0, 0, 1}});
  commands.stage("picture");
  draw(target->image, size_);
  commands.changeLayout(target->image, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
  commands.submitAndWait(ready_.get());
  return present(*target);
}

}  // namespace pxc::app
