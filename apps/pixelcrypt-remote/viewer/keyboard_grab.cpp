#include "apps/pixelcrypt-remote/viewer/keyboard_grab.h"

#include <dlfcn.h>

#include "apps/common/glfw.h"
// Xlib is included last, since its macros clash with other names.
#include <X11/Xlib.h>

namespace pxc::remote {

bool grabKeyboard(GLFWwindow* window, bool grabs) {
  if (app::isWayland()) return false;
  // A GLFW that is built for Wayland alone lacks these two, and may be installed in this one's place.
  Display* display = reinterpret_cast<Display* (*)()>(dlsym(RTLD_DEFAULT, "glfwGetX11Display"))();
  const Window id =
      reinterpret_cast<Window (*)(GLFWwindow*)>(dlsym(RTLD_DEFAULT, "glfwGetX11Window"))(window);
  if (grabs)
    return XGrabKeyboard(display, id, False, GrabModeAsync, GrabModeAsync, CurrentTime) == GrabSuccess;
  XUngrabKeyboard(display, CurrentTime);
  return false;
}

}  // namespace pxc::remote
