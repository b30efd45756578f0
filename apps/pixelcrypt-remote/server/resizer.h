// Gives a virtual display any size, through RandR.
#pragma once

#include "apps/pixelcrypt-remote/server/display.h"
#include "base/size.h"

namespace pxc::remote {

class Resizer : public NonCopyable {
 public:
  explicit Resizer(XConnection* display);
  // Gives the display the size that it had.
  ~Resizer() override;

  // It is false for a real monitor, which a made-up mode could blank.
  bool isPossible() const { return output_ != 0; }
  // The size is clamped to what the display takes.
  void resize(Size size);

 private:
  struct Mode {
    unsigned long id;
    Size size;
  };

  Mode currentMode() const;
  Mode modeFor(Size size) const;
  bool show(const Mode& mode) const;
  void dropMadeMode();

  XConnection* display_;
  unsigned long root_;
  unsigned long output_ = 0;
  unsigned long crtc_ = 0;
  double millimetresPerPixel_;
  Mode original_{};
  unsigned long madeMode_ = 0;
};

}  // namespace pxc::remote
