#include "apps/pixelcrypt-remote/viewer/window.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>

#include "apps/common/terminal.h"
#include "apps/pixelcrypt-remote/viewer/clipboard_owner.h"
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

ViewerWindow::ViewerWindow() {
  GLFWwindow* window = handle();
  glfwSetWindowUserPointer(window, this);
  glfwSetInputMode(window, GLFW_LOCK_KEY_MODS, GLFW_TRUE);
  glfwSetKeyCallback(window, [](GLFWwindow* from, int key, int scancode, int action, int modifiers) {
    of(from).onKey(key, scancode, action, modifiers);
  });
  glfwSetCharCallback(
      window, [](GLFWwindow* from, unsigned character) { of(from).keyboard_.onCharacter(character); });
  glfwSetWindowFocusCallback(window,
                             [](GLFWwindow* from, int focused) { of(from).onFocus(focused == GLFW_TRUE); });
  glfwSetCursorPosCallback(window, [](GLFWwindow* from, double x, double y) { of(from).onMove(x, y); });
  glfwSetMouseButtonCallback(window, [](GLFWwindow* from, int button, int action, int modifiers) {
    of(from).isTappingControl_ = false;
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

void ViewerWindow::setDesktop(Size desktop, bool follows) {
  desktop_ = desktop;
  if (!follows || isFullscreen() || glfwGetWindowAttrib(handle(), GLFW_MAXIMIZED) != 0) return;
  // On a scaled Wayland screen, a window's size counts units of several pixels.
  int width = 0;
  glfwGetWindowSize(handle(), &width, nullptr);
  const uint32_t scale = std::max(1U, pixelSize().width / std::max(1, width));
  show({desktop.width / scale, desktop.height / scale}, 1);
}

bool ViewerWindow::hasFocus() const { return glfwGetWindowAttrib(handle(), GLFW_FOCUSED) != 0; }

ByteView ViewerWindow::clipboard() const {
  if (isClipboardOwnerHung(handle())) {
    app::warn("the program that has the clipboard does not answer, so its text is not shared");
    return {};
  }
  if (!hasFocus()) return {};
  const char* text = glfwGetClipboardString(handle());
  return text != nullptr ? viewOf(std::string_view(text)) : ByteView();
}

void ViewerWindow::setClipboard(ByteView text) {
  glfwSetClipboardString(handle(), std::string(text.begin(), text.end()).c_str());
}

void ViewerWindow::setGrab(bool isWanted) {
  isGrabWanted_ = isWanted;
  holdsKeyboard_ = grab_.set(isWanted, hasFocus());
}

void ViewerWindow::onFocus(bool isFocused) {
  setGrab(isGrabWanted_);
  if (isFocused) return;
  hasLostFocus_ = true;
  isTappingControl_ = false;
  keyboard_.releaseAll();
}

// Right Ctrl goes to the desktop too, where a tap does nothing and a chord works as usual.
void ViewerWindow::onKey(int key, int scancode, int action, int modifiers) {
  constexpr int kChord = GLFW_MOD_CONTROL | GLFW_MOD_ALT;
  const bool isControl = key == GLFW_KEY_RIGHT_CONTROL;
  if (isControl && action == GLFW_RELEASE && isTappingControl_) setGrab(!holdsKeyboard_);
  isTappingControl_ = isControl && action == GLFW_PRESS;
  if (key != GLFW_KEY_ENTER || (modifiers & kChord) != kChord || action == GLFW_RELEASE)
    return keyboard_.onKey(key, scancode, action, modifiers);
  if (action != GLFW_PRESS) return;
  toggleFullscreen();
  setGrab(isFullscreen());
}

void ViewerWindow::hideCursor(bool hidden) {
  glfwSetInputMode(handle(), GLFW_CURSOR, hidden ? GLFW_CURSOR_HIDDEN : GLFW_CURSOR_NORMAL);
}

bool ViewerWindow::isClosed() const { return glfwWindowShouldClose(handle()) != 0; }

// GLFW cannot wait for a socket, so a thread does and wakes it.
void ViewerWindow::wait(std::vector<pollfd> descriptors, Clock::duration timeout) {
  descriptors.push_back(waitEnded_.awaited());
  if (timeout > Clock::duration{}) {
    std::atomic<bool> isAwake = false;
    std::thread watcher([&] {
      waitFor(std::move(descriptors), timeout);
      // On Wayland this event comes back from the compositor, so a needless one could end the next wait too.
      if (!isAwake) glfwPostEmptyEvent();
    });
    glfwWaitEvents();
    isAwake = true;
    waitEnded_.signal();
    watcher.join();
    waitEnded_.take();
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
  isTappingControl_ = false;
  keyboard_.settle();
  const auto notches = static_cast<int>(rest + amount);
  rest += amount - notches;
  const auto button = static_cast<uint8_t>(notches > 0 ? forward : forward + 1);
  for (int i = 0; i < std::abs(notches); ++i) {
    inputs_.insert(inputs_.end(), {ButtonInput{button, true}, ButtonInput{button, false}});
  }
}

}  // namespace pxc::remote
