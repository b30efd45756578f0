#include "apps/pixelcrypt/player/window.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <algorithm>
#include <utility>

namespace pxc::app {
namespace {

using Kind = Request::Kind;

constexpr double kDoubleClickSeconds = 0.3;
constexpr double kInUseSeconds = 2;
constexpr double kVolumeStep = 5;

struct Binding {
  int key;
  Request request;
  bool repeats;
};

constexpr std::array kBindings = {Binding{GLFW_KEY_SPACE, {Kind::TogglePause}, false},
                                  Binding{GLFW_KEY_LEFT, {Kind::SeekBySeconds, -5}, true},
                                  Binding{GLFW_KEY_RIGHT, {Kind::SeekBySeconds, 5}, true},
                                  Binding{GLFW_KEY_PAGE_DOWN, {Kind::SeekBySeconds, -60}, true},
                                  Binding{GLFW_KEY_PAGE_UP, {Kind::SeekBySeconds, 60}, true},
                                  Binding{GLFW_KEY_HOME, {Kind::SeekToFraction, 0}, false},
                                  Binding{GLFW_KEY_UP, {Kind::ChangeVolume, kVolumeStep}, true},
                                  Binding{GLFW_KEY_DOWN, {Kind::ChangeVolume, -kVolumeStep}, true}};

}  // namespace

Window& Window::of(GLFWwindow* window) { return *static_cast<Window*>(glfwGetWindowUserPointer(window)); }

Window::Window() {
  GLFWwindow* window = handle();
  glfwSetWindowUserPointer(window, this);
  glfwSetKeyCallback(window, [](GLFWwindow* from, int key, int, int action, int) {
    if (action != GLFW_RELEASE) of(from).onKey(key, action == GLFW_REPEAT);
  });
  glfwSetCharCallback(window, [](GLFWwindow* from, unsigned character) { of(from).onCharacter(character); });
  glfwSetMouseButtonCallback(window, [](GLFWwindow* from, int button, int action, int) {
    if (button == GLFW_MOUSE_BUTTON_LEFT) of(from).onButton(action == GLFW_PRESS);
  });
  glfwSetCursorPosCallback(window, [](GLFWwindow* from, double, double) { of(from).onMove(); });
  glfwSetScrollCallback(window, [](GLFWwindow* from, double, double up) {
    of(from).requests_.push_back({Kind::ChangeVolume, kVolumeStep * up});
  });
  glfwSetWindowCloseCallback(window, [](GLFWwindow* from) { of(from).requests_.push_back({Kind::Quit}); });
  glfwSetWindowRefreshCallback(window,
                               [](GLFWwindow* from) { of(from).requests_.push_back({Kind::Redraw}); });
  glfwSetFramebufferSizeCallback(
      window, [](GLFWwindow* from, int, int) { of(from).requests_.push_back({Kind::Redraw}); });
}

bool Window::isInUse() const { return glfwGetTime() - latestInput_ < kInUseSeconds; }

std::vector<Request> Window::wait(int64_t microseconds) {
  if (microseconds > 0) {
    glfwWaitEventsTimeout(static_cast<double>(microseconds) / 1e6);
  } else {
    glfwPollEvents();
  }
  glfwSetInputMode(handle(), GLFW_CURSOR,
                   isFullscreen() && !isInUse() ? GLFW_CURSOR_HIDDEN : GLFW_CURSOR_NORMAL);
  return std::exchange(requests_, {});
}

void Window::onKey(int key, bool repeated) {
  latestInput_ = glfwGetTime();
  for (const Binding& binding : kBindings) {
    if (binding.key == key && (binding.repeats || !repeated)) requests_.push_back(binding.request);
  }
  if (repeated) return;
  if (key == GLFW_KEY_F11 || (key == GLFW_KEY_ESCAPE && isFullscreen())) {
    toggleFullscreen();
  } else if (key == GLFW_KEY_ESCAPE) {
    requests_.push_back({Kind::Quit});
  }
}

// Letter keys are matched by the character typed, not by their position on an American keyboard.
void Window::onCharacter(unsigned character) {
  if (character == 'q' || character == 'Q') requests_.push_back({Kind::Quit});
  if (character == 'm' || character == 'M') requests_.push_back({Kind::ToggleMute});
  if (character == '.' || character == ',') requests_.push_back({Kind::Step, character == '.' ? 1.0 : -1.0});
  if (character == '[' || character == ']')
    requests_.push_back({Kind::SkipChapter, character == ']' ? 1.0 : -1.0});
  if (character == 'a' || character == 'A') requests_.push_back({Kind::CycleAudio});
  if (character == 's' || character == 'S') requests_.push_back({Kind::CycleSubtitles});
  if (character == 'f' || character == 'F') toggleFullscreen();
}

void Window::onButton(bool pressed) {
  dragging_ = false;
  if (!pressed) return;
  double y = 0;
  int height = 0;
  glfwGetCursorPos(handle(), nullptr, &y);
  glfwGetWindowSize(handle(), nullptr, &height);
  dragging_ = y >= height - 2.0 * kBarHeight;
  onMove();
  if (dragging_) return;
  const bool isDouble = latestInput_ - latestClick_ < kDoubleClickSeconds;
  latestClick_ = isDouble ? -1 : latestInput_;
  if (isDouble) toggleFullscreen();
}

void Window::onMove() {
  latestInput_ = glfwGetTime();
  if (!dragging_) return;
  double x = 0;
  int width = 0;
  glfwGetCursorPos(handle(), &x, nullptr);
  glfwGetWindowSize(handle(), &width, nullptr);
  requests_.push_back({Kind::SeekToFraction, std::clamp(x / std::max(width, 1), 0.0, 1.0)});
}

}  // namespace pxc::app
