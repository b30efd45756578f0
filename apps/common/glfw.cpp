#include "apps/common/glfw.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include "core/error.h"

namespace pxc::app {
namespace {

const char* glfwReason() {
  const char* reason = nullptr;
  glfwGetError(&reason);
  return reason != nullptr ? reason : "no reason given";
}

}  // namespace

Glfw::Glfw(const char* advice) {
  if (glfwInit() == GLFW_FALSE)
    fail(PXC_ERROR_UNAVAILABLE, "there is no display ({}); {}", glfwReason(), advice);
}

Glfw::~Glfw() { glfwTerminate(); }

void destroyWindow(GLFWwindow* window) { glfwDestroyWindow(window); }

WindowHandle openWindow(int width, int height) {
  WindowHandle window(glfwCreateWindow(width, height, "pixelcrypt", nullptr, nullptr));
  if (!window) fail(PXC_ERROR_UNAVAILABLE, "cannot open a window: {}", glfwReason());
  return window;
}

}  // namespace pxc::app
