#include "apps/pixelcrypt-remote/viewer/window.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>

#include "vk/display/scaler.h"

namespace pxc::remote {
namespace {

// The X11 buttons, indexed by GLFW's numbers: left, right, middle, back and forward.
constexpr std::array<uint8_t, 5> kButtons = {1, 3, 2, 8, 9};
// The next button number scrolls the opposite way.
constexpr uint8_t kWheelUp = 4;
constexpr uint8_t kWheelLeft = 6;

}  // namespace

ViewerWindow& ViewerWindow::of(GLFWwindow* window) {
  return *static_cast<ViewerWindow*>(glfwGetWindowUserPointer(window));
}

ViewerWindow::ViewerWindow() : waitEnded_(eventfd(0, EFD_CLOEXEC), "an event") {
  if (waitEnded_.descriptor() < 0) failSystem("make", "an event");
  GLFWwindow* window = handle();
  glfwSetWindowUserPointer(window, this);
  glfwSetInputMode(window, GLFW_LOCK_KEY_MODS, GLFW_TRUE);
  glfwSetKeyCallback(window, [](GLFWwindow* from, int key, int scancode, int action, int modifiers) {
    of(from).keyboard_.onKey(key, scancode, action, modifiers);
  });
  glfwSetCharCallback(
      window, [](GLFWwindow* from, unsigned character) { of(from).keyboard_.onCharacter(character); });
  glfwSetWindowFocusCallback(window, [](GLFWwindow* from, int focused) {
    if (focused == GLFW_FALSE) of(from).keyboard_.releaseAll();
  });
  glfwSetCursorPosCallback(window, [](GLFWwindow* from, double x, double y) { of(from).onMove(x, y); });
  glfwSetMouseButtonCallback(window, [](GLFWwindow* from, int button, int action, int modifiers) {
    of(from).keyboard_.learnModifiers(modifiers);
    of(from).onButton(button, action == GLFW_PRESS);
  });
  glfwSetScrollCallback(window, [](GLFWwindow* from, double left, double up) {
    of(from).onScroll(left, of(from).scrolled_[0], kWheelLeft);
    of(from).onScroll(up, of(from).scrolled_[1], kWheelUp);
  });
  glfwSetWindowRefreshCallback(window, [](GLFWwindow* from) { of(from).exposed_ = true; });
  glfwSetFramebufferSizeCallback(window, [](GLFWwindow* from, int, int) { of(from).exposed_ = true; });
}

void ViewerWindow::fitTo(Size desktop) {
  if (std::exchange(desktop_, desktop) != desktop) show(desktop, 1);
}

void ViewerWindow::hideCursor(bool hidden) {
  glfwSetInputMode(handle(), GLFW_CURSOR, hidden ? GLFW_CURSOR_HIDDEN : GLFW_CURSOR_NORMAL);
}

bool ViewerWindow::isClosed() const { return glfwWindowShouldClose(handle()) != 0; }

// GLFW cannot wait for a socket, so a thread does and wakes it.
void ViewerWindow::wait(std::vector<pollfd> descriptors, Clock::duration timeout) {
  descriptors.push_back({waitEnded_.descriptor(), POLLIN});
  if (timeout > Clock::duration{}) {
    std::atomic<bool> isAwake = false;
    std::thread watcher([&] {
      waitFor(std::move(descriptors), timeout);
      // On Wayland this event comes back from the compositor, so a needless one could end the next wait too.
      if (!isAwake) glfwPostEmptyEvent();
    });
    glfwWaitEvents();
    isAwake = true;
    eventfd_t count = 1;
    eventfd_write(waitEnded_.descriptor(), count);
    watcher.join();
    eventfd_read(waitEnded_.descriptor(), &count);
  }
  glfwPollEvents();
  keyboard_.settle();
}

void ViewerWindow::onMove(double x, double y) {
  int width = 0;
  int height = 0;
  glfwGetWindowSize(handle(), &width, &height);
  if (desktop_ == Size{} || width <= 0 || height <= 0) return;
  const VkRect2D area = vk::fitted(desktop_, {static_cast<uint32_t>(width), static_cast<uint32_t>(height)});
  const auto onDesktop = [](double place, uint32_t shown, uint32_t side) {
    return static_cast<uint16_t>(std::clamp((place + 0.5) * side / shown, 0.0, side - 1.0));
  };
  keyboard_.settle();
  inputs_.emplace_back(MotionInput{onDesktop(x - area.offset.x, area.extent.width, desktop_.width),
                                   onDesktop(y - area.offset.y, area.extent.height, desktop_.height)});
}

void ViewerWindow::onButton(int button, bool down) {
  if (button < std::ssize(kButtons)) inputs_.emplace_back(ButtonInput{kButtons[button], down});
}

void ViewerWindow::onScroll(double amount, double& rest, uint8_t forward) {
  keyboard_.settle();
  const auto notches = static_cast<int>(rest + amount);
  rest += amount - notches;
  const auto button = static_cast<uint8_t>(notches > 0 ? forward : forward + 1);
  for (int i = 0; i < std::abs(notches); ++i) {
    inputs_.insert(inputs_.end(), {ButtonInput{button, true}, ButtonInput{button, false}});
  }
}

}  // namespace pxc::remote
