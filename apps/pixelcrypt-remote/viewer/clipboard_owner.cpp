#include "apps/pixelcrypt-remote/viewer/clipboard_owner.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <algorithm>
#include <chrono>

#include "apps/common/glfw.h"
#include "apps/pixelcrypt-remote/viewer/glfw_native.h"
// Xlib is included last, since its macros clash with other names.
#include <X11/Xlib.h>

namespace pxc::remote {

bool isClipboardOwnerHung(GLFWwindow* window) {
  constexpr auto kAnswerTime = std::chrono::milliseconds(500);
  constexpr double kPollSeconds = 0.005;
  if (app::isWayland()) return false;
  auto* display = callNative<Display*>("glfwGetX11Display");
  const auto id = callNative<Window>("glfwGetX11Window", window);
  const Atom clipboard = XInternAtom(display, "CLIPBOARD", False);
  const Atom targets = XInternAtom(display, "TARGETS", False);
  if (XGetSelectionOwner(display, clipboard) == None) return false;

  // Every owner must list its targets. GLFW takes the event that says so, but leaves the property.
  XDeleteProperty(display, id, targets);
  XConvertSelection(display, clipboard, targets, targets, id, CurrentTime);
  for (const auto end = std::chrono::steady_clock::now() + kAnswerTime;
       std::chrono::steady_clock::now() < end;) {
    glfwWaitEventsTimeout(kPollSeconds);
    int count = 0;
    const Owned<Atom, XFree> properties(XListProperties(display, id, &count));
    if (std::count(properties.get(), properties.get() + count, targets) > 0) return false;
  }
  return true;
}

}  // namespace pxc::remote
