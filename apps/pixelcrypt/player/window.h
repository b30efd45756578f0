// The player's window, and what its keys and mouse ask for.
#pragma once

#include <array>
#include <limits>
#include <vector>

#include "apps/common/vulkan_window.h"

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
    SkipChapter,
    CycleAudio,
    CycleSubtitles,
    ChangeVolume,
    ToggleMute,
    Redraw
  };
  Kind kind;
  double amount = 0;
};

class Window : public VulkanWindow {
 public:
  Window();

  // Returns true for a moment after each key press or mouse movement.
  bool isInUse() const;

  std::vector<Request> wait(int64_t microseconds);

 private:
  static Window& of(GLFWwindow* window);

  void onKey(int key, bool repeated);
  void onCharacter(unsigned character);
  void onButton(bool pressed);
  void onMove();

  std::vector<Request> requests_;
  bool dragging_ = false;
  double latestClick_ = -1;
  double latestInput_ = std::numeric_limits<double>::lowest();
};

}  // namespace pxc::app
