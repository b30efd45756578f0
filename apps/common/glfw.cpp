#include "apps/common/glfw.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include "apps/common/terminal.h"
#include "base/error.h"

// Xlib is included last, since its macros clash with other names.
#include <X11/Xlib.h>

namespace pxc::app {
namespace {

const char* glfwReason() {
  const char* reason = nullptr;
  glfwGetError(&reason);
  return reason != nullptr ? reason : "no reason given";
}

// Exceptions must not cross Xlib, and its default handlers call exit() while the driver's threads still run.
[[noreturn]] void endBecause(const char* reason) {
  bestEffort([&] { say(reason); });
  std::_Exit(1);
}

int onFailedRequest(Display* /*display*/, XErrorEvent* error) {
  if (error->error_code == BadWindow || error->error_code == BadDrawable) endBecause(kWindowIsGone);
  endBecause(
      fmt::format("the display refused request {} with error {}", error->request_code, error->error_code)
          .c_str());
}

// From 3.4, GLFW tries the default Wayland socket first even if nothing names it. Under "ssh -X", the window
// would open on the screen of the machine that was logged in to.
void avoidUnnamedWayland() {
#ifdef GLFW_PLATFORM_X11
  if (secure_getenv("WAYLAND_DISPLAY") == nullptr && secure_getenv("WAYLAND_SOCKET") == nullptr)
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
}

}  // namespace

Glfw::Glfw(const char* advice) {
  avoidUnnamedWayland();
  if (glfwInit() == GLFW_FALSE)
    fail(PXC_ERROR_UNAVAILABLE, "there is no display ({}); {}", glfwReason(), advice);
  XSetErrorHandler(onFailedRequest);
  XSetIOErrorHandler([](Display*) -> int { endBecause(kWindowIsGone); });
}

Glfw::~Glfw() { glfwTerminate(); }

bool isWayland() {
#ifdef GLFW_PLATFORM_WAYLAND
  return glfwGetPlatform() == GLFW_PLATFORM_WAYLAND;
#else
  // Before 3.4, each build of the library is for one platform.
  return std::string_view(glfwGetVersionString()).find("Wayland") != std::string_view::npos;
#endif
}

void destroyWindow(GLFWwindow* window) { glfwDestroyWindow(window); }

WindowHandle openWindow(int width, int height) {
  WindowHandle window(glfwCreateWindow(width, height, "pixelcrypt", nullptr, nullptr));
  if (!window) fail(PXC_ERROR_UNAVAILABLE, "cannot open a window: {}", glfwReason());
  return window;
}

}  // namespace pxc::app
