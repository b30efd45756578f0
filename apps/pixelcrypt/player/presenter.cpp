#include "apps/pixelcrypt/player/presenter.h"

#include <algorithm>
#include <cmath>

#include "vk/picture_reader.h"

namespace pxc::app {
namespace {

vk::Device deviceFor(const vk::Instance& instance, VkSurfaceKHR surface, vk::Video video) {
  for (const vk::PhysicalDevice& physical : vk::physicalDevices(instance.get(), video)) {
    const auto presents = [&](uint32_t family) {
      VkBool32 supported = VK_FALSE;
      vkGetPhysicalDeviceSurfaceSupportKHR(physical.handle, family, surface, &supported);
      return supported == VK_TRUE;
    };
    if (const auto family = physical.queueFamily(VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, presents)) {
      return {instance, physical, *family, {VK_KHR_SWAPCHAIN_EXTENSION_NAME}, video};
    }
  }
  fail(PXC_ERROR_UNAVAILABLE, "no Vulkan device can draw on this display; --headless plays without one");
}

VkRect2D rectangle(uint32_t x, uint32_t y, Size size) {
  return {{static_cast<int32_t>(x), static_cast<int32_t>(y)}, {size.width, size.height}};
}

// As large as fits, in the middle.
VkRect2D fitted(Size picture, Size room) {
  const double scale = std::min(1.0 * room.width / picture.width, 1.0 * room.height / picture.height);
  const auto scaled = [scale](uint32_t side, uint32_t most) {
    return std::clamp(static_cast<uint32_t>(std::lround(scale * side)), 1U, most);
  };
  const Size size = {scaled(picture.width, room.width), scaled(picture.height, room.height)};
  return rectangle((room.width - size.width) / 2, (room.height - size.height) / 2, size);
}

}  // namespace

Presenter::Presenter(Window& window, vk::Video video)
    : window_(window),
      surface_(window.createSurface()),
      device_(deviceFor(window.vulkan(), surface_.get(), video)),
      commands_(device_),
      emptyColour_(device_, {1, 1}),
      filledColour_(device_, {1, 1}),
      swapchain_(device_, surface_.get()) {
  commands_.begin();
  clear(emptyColour_.handle(), {{0.22F, 0.22F, 0.24F, 1}});
  clear(filledColour_.handle(), {{0.2F, 0.6F, 1, 1}});
  commands_.submitAndWait();
}

void Presenter::clear(VkImage image, VkClearColorValue colour) {
  commands_.changeLayout(image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  device_->vkCmdClearColorImage(commands_.handle(), image, VK_IMAGE_LAYOUT_GENERAL, &colour, 1,
                                &vk::Image::kAll);
}

void Presenter::take(const pxc_vulkan_picture& picture, Size shownSize) {
  const Size size = {picture.width, picture.height};
  if (!picture_ || picture_->size() != size) picture_ = std::make_unique<vk::Image>(device_, size);
  shownSize_ = shownSize;
  commands_.begin();
  commands_.changeLayout(picture_->handle(), VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  commands_.stage("keep");
  const VkImageCopy region{vk::Image::kLayer, {}, vk::Image::kLayer, {}, {size.width, size.height, 1}};
  device_->vkCmdCopyImage(commands_.handle(), picture.image, picture.layout, picture_->handle(),
                          VK_IMAGE_LAYOUT_GENERAL, 1, &region);
  commands_.submitAndWait();
}

void Presenter::drawGauge(VkImage target, VkRect2D area, double fraction) {
  for (const vk::Image* colour : {&emptyColour_, &filledColour_}) {
    commands_.stage("gauge");
    if (area.extent.width > 0) vk::recordStretch(device_, commands_, colour->asPicture(), target, area);
    area.extent.width =
        static_cast<uint32_t>(std::lround(area.extent.width * std::clamp(fraction, 0.0, 1.0)));
  }
}

bool Presenter::draw(const Gauges& gauges) {
  const std::optional<Swapchain::Target> target = swapchain_.acquire(window_.pixelSize());
  if (!target) return false;
  const auto [width, height] = target->size;
  const bool hasRoom = height > 4 * kBarHeight && width > 4 * kBarHeight;
  // In a window the bar has a strip of its own. On the whole screen it comes and goes over the picture.
  const Size room = {width, hasRoom && !window_.isFullscreen() ? height - kBarHeight : height};

  commands_.begin();
  clear(target->image, {{0, 0, 0, 1}});
  commands_.stage("picture");
  if (picture_)
    vk::recordStretch(device_, commands_, picture_->asPicture(), target->image, fitted(shownSize_, room));
  if (hasRoom && gauges.position)
    drawGauge(target->image, rectangle(0, height - kBarHeight, {width, kBarHeight}), *gauges.position);
  if (hasRoom && gauges.volume)
    drawGauge(target->image, rectangle(kBarHeight, kBarHeight, {width / 4, kBarHeight}), *gauges.volume);
  commands_.changeLayout(target->image, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
  commands_.submitAndWait(target->ready);
  return swapchain_.present(*target);
}

}  // namespace pxc::app
