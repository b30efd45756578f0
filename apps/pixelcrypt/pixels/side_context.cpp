#include "apps/pixelcrypt/pixels/side_context.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include "apps/common/glfw.h"

namespace pxc::app {
namespace {

WindowHandle openHiddenWindow() {
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  return openWindow(1, 1);
}

class SideContext : public gl::Context {
 public:
  SideContext() {
    whileCurrent([this] { adoptCurrent(); });
  }
  void run(const std::function<void()>& action) override { whileCurrent(action); }

 private:
  void whileCurrent(const std::function<void()>& action) {
    if (glfwGetCurrentContext() == window_.get()) return action();
    const Owned<GLFWwindow, glfwMakeContextCurrent> afterwards(glfwGetCurrentContext());
    glfwMakeContextCurrent(window_.get());
    action();
    gl::checkErrors();
  }

  WindowHandle window_ = openHiddenWindow();
};

}  // namespace

std::unique_ptr<gl::Context> openSideContext() { return std::make_unique<SideContext>(); }

}  // namespace pxc::app
