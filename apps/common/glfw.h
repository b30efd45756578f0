// GLFW set-up that the programs' windows share.
#pragma once

#include "base/owned.h"

struct GLFWwindow;

namespace pxc::app {

constexpr const char* kWindowIsGone =
    "the window is gone: its display has closed, or another program destroyed it";

class Glfw : public NonCopyable {
 public:
  // Throws, with `advice` in the message, if there is no display. If an X11 display fails later, the program
  // reports it and exits.
  explicit Glfw(const char* advice);
  ~Glfw() override;
};

// Returns true if GLFW uses Wayland. A Glfw object must exist.
bool isWayland();

void destroyWindow(GLFWwindow* window);
using WindowHandle = Owned<GLFWwindow, destroyWindow>;
// Opens a window with the GLFW hints that are currently set.
WindowHandle openWindow(int width, int height);

}  // namespace pxc::app
