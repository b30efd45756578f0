#include "tests/apps/pixelcrypt-remote/display_probe.h"

// Xlib is included last, since its macros clash with other names.
#include <X11/Xutil.h>
#include <X11/extensions/XTest.h>

namespace pxc::test {

DisplayProbe::DisplayProbe(const Desktop& desktop)
    : display_(XOpenDisplay(fmt::format(":{}", std::stoi(desktop.server->output())).c_str())) {
  REQUIRE(display_ != nullptr);
}

DisplayProbe::~DisplayProbe() { XCloseDisplay(display_); }

int DisplayProbe::greenAt(int x, int y) const {
  XImage* image = XGetImage(display_, DefaultRootWindow(display_), x, y, 1, 1, AllPlanes, ZPixmap);
  const auto green = static_cast<int>(XGetPixel(image, 0, 0) >> 8 & 0xff);
  XDestroyImage(image);
  return green;
}

void DisplayProbe::type(char letter) const {
  for (const bool down : {true, false})
    XTestFakeKeyEvent(display_, XKeysymToKeycode(display_, letter), down ? True : False, CurrentTime);
  XFlush(display_);
}

}  // namespace pxc::test
