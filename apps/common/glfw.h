// What the programs' windows have in common.
#pragma once

#include "core/owned.h"

struct GLFWwindow;

namespace pxc::app {

class Glfw : public Pinned {
 public:
  // Throws, with that advice, if there is no display.
  explicit Glfw(const char* advice);
  ~Glfw() override;
};

void destroyWindow(GLFWwindow* window);
using WindowHandle = Owned<GLFWwindow, destroyWindow>;
// With the hints that have been set.
WindowHandle openWindow(int width, int height);

}  // namespace pxc::app
