// What the programs' windows have in common.
#pragma once

#include "base/owned.h"

struct GLFWwindow;

namespace pxc::app {

constexpr const char* kWindowIsGone =
    "the window is gone: its display has closed, or another program destroyed it";

class Glfw : public NonCopyable {
 public:
  // Throws, with that advice, if there is no display. If an X11 one fails later, the program says so and
  // ends.
  explicit Glfw(const char* advice);
  ~Glfw() override;
};

// Whether the windows are Wayland's. It needs a Glfw.
bool isWayland();

void destroyWindow(GLFWwindow* window);
using WindowHandle = Owned<GLFWwindow, destroyWindow>;
// With the hints that have been set.
WindowHandle openWindow(int width, int height);

}  // namespace pxc::app
