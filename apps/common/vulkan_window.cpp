#include "apps/common/vulkan_window.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "apps/common/terminal.h"
#include "vk/device.h"

namespace pxc::app {
namespace {

vk::Instance instanceForWindows() {
  uint32_t count = 0;
  const char** extensions = glfwGetRequiredInstanceExtensions(&count);
  if (extensions == nullptr) {
    fail(PXC_ERROR_UNAVAILABLE,
         "no Vulkan driver can draw on this display; install your GPU's, or mesa-vulkan-drivers");
  }
  vk::Instance instance = vk::createInstance({extensions, count});
  volkLoadInstanceOnly(instance.get());
  return instance;
}

// Returns the monitor that holds the window's centre.
GLFWmonitor* monitorOf(const std::array<int, 4>& rect) {
  int count = 0;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  for (GLFWmonitor* monitor : std::span(monitors, count)) {
    int x = 0;
    int y = 0;
    glfwGetMonitorPos(monitor, &x, &y);
    const GLFWvidmode* mode = glfwGetVideoMode(monitor);
    x = rect[0] + rect[2] / 2 - x;
    y = rect[1] + rect[3] / 2 - y;
    if (mode != nullptr && x >= 0 && y >= 0 && x < mode->width && y < mode->height) return monitor;
  }
  return glfwGetPrimaryMonitor();
}

}  // namespace

VulkanWindow::VulkanWindow() {
  vulkan_ = instanceForWindows();
  glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
  window_ = openWindow(640, 360);
}

void VulkanWindow::show(Size size, double share) {
  double scale = 1;
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
    int width = 0;
    int height = 0;
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &width, &height);
    if (width > 0 && height > 0)
      scale = std::min({1.0, share * width / size.width, share * height / size.height});
  }
  constexpr int kMinSide = 96;
  glfwSetWindowSize(window_.get(), std::max(kMinSide, static_cast<int>(scale * size.width)),
                    std::max(kMinSide, static_cast<int>(scale * size.height)));
  glfwShowWindow(window_.get());
}

bool VulkanWindow::isFullscreen() const { return glfwGetWindowMonitor(handle()) != nullptr; }

void VulkanWindow::toggleFullscreen() {
  auto& [x, y, width, height] = windowedRect_;
  if (isFullscreen()) return glfwSetWindowMonitor(handle(), nullptr, x, y, width, height, GLFW_DONT_CARE);
  glfwGetWindowPos(handle(), &x, &y);
  glfwGetWindowSize(handle(), &width, &height);
  GLFWmonitor* monitor = monitorOf(windowedRect_);
  const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
  if (mode != nullptr)
    glfwSetWindowMonitor(handle(), monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
}

void VulkanWindow::setTitle(const std::string& title) {
  if (title != title_) glfwSetWindowTitle(window_.get(), printable(title).c_str());
  title_ = title;
}

Size VulkanWindow::pixelSize() const {
  int width = 0;
  int height = 0;
  glfwGetFramebufferSize(window_.get(), &width, &height);
  return {static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
}

}  // namespace pxc::app
