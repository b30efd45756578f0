// The player's window, and what its keys and mouse ask for.
#pragma once

#include "apps/pixelcrypt/glfw.h"
#include "core/picture.h"
#include "vk/device.h"

namespace pxc::app {

// The position bar's strip at the bottom, in pixels.
constexpr uint32_t kBarHeight = 14;

struct Request {
  enum class Kind {
    Quit,
    TogglePause,
    SeekBySeconds,
    SeekToFraction,
    Step,
    ChangeVolume,
    ToggleMute,
    Redraw
  };
  Kind kind;
  double amount = 0;
};

class Window : public Pinned {
 public:
  // It starts hidden. Throws if there is no display.
  Window();

  const vk::Instance& vulkan() const { return vulkan_; }
  vk::Handle<VkSurfaceKHR> createSurface() const;

  // At that size, or as near as the screen allows.
  void show(Size size);
  void setTitle(const std::string& title);
  Size pixelSize() const;
  bool isFullscreen() const;
  // True for a moment after each key or movement of the mouse.
  bool isInUse() const;

  std::vector<Request> wait(int64_t microseconds);

 private:
  static Window& of(GLFWwindow* window);

  void onKey(int key, bool repeated);
  void onCharacter(unsigned character);
  void onButton(bool pressed);
  void onMove();
  void toggleFullscreen();

  // It goes last, because closing an X display calls into NVIDIA's driver, which the instance keeps loaded.
  vk::Instance vulkan_;
  Glfw library_{"--headless plays without one"};
  WindowHandle window_;
  std::vector<Request> requests_;
  std::string title_;
  std::array<int, 4> windowedPlace_{};
  bool dragging_ = false;
  double latestClick_ = -1;
  double latestInput_ = 0;
};

}  // namespace pxc::app
