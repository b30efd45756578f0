#include "apps/pixelcrypt-remote/viewer/keyboard_grab.h"

#include "apps/common/glfw.h"
#include "apps/pixelcrypt-remote/viewer/glfw_native.h"
#include "apps/pixelcrypt-remote/viewer/shortcuts_inhibitor.h"
// Xlib is included last, since its macros clash with other names.
#include <X11/Xlib.h>

namespace pxc::remote {

bool KeyboardGrab::set(bool grabs, bool hasFocus) {
  // A compositor follows the focus itself, and may ask the user about each new request.
  if (app::isWayland()) {
    if (!grabs) inhibitor_.reset();
    if (grabs && !inhibitor_)
      inhibitor_ = inhibitShortcuts(callNative<wl_display*>("glfwGetWaylandDisplay"),
                                    callNative<wl_surface*>("glfwGetWaylandWindow", window_));
    return inhibitor_ != nullptr;
  }
  auto* display = callNative<Display*>("glfwGetX11Display");
  if (grabs && hasFocus)
    return XGrabKeyboard(display, callNative<Window>("glfwGetX11Window", window_), False, GrabModeAsync,
                         GrabModeAsync, CurrentTime) == GrabSuccess;
  XUngrabKeyboard(display, CurrentTime);
  return false;
}

}  // namespace pxc::remote
