// Draws the picture and the controls.
#pragma once

#include "apps/common/screen.h"
#include "apps/pixelcrypt/player/video.h"
#include "apps/pixelcrypt/player/window.h"

namespace pxc::app {

// Each gauge is filled to a fraction, or is not shown.
struct Controls {
  std::optional<double> position;
  std::optional<double> volume;
  std::vector<double> marks;  // where chapters start on the position bar
  std::string caption;
  bool operator==(const Controls&) const = default;
};

class Presenter : public NonCopyable {
 public:
  Presenter(const Window& window, Screen& screen) : window_(window), screen_(screen) {}

  // Returns false if the draw must be retried.
  bool draw(const Video& video, const Controls& controls);
  void checkWindow() { screen_.checkWindow(); }

 private:
  void drawGauge(VkRect2D area, double fraction);
  void drawBar(Size size, const Controls& controls);

  const Window& window_;
  Screen& screen_;
};

}  // namespace pxc::app
