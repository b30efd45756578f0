// A sandbox with a display of its own, driven by keys and judged by screenshots.
#pragma once

#include "tests/support/sandbox.h"

namespace pxc::test {

struct Desktop : Sandbox {
  explicit Desktop(Size size) : screenSize(size) {
    engine();
    need({"Xvfb", "xdotool", "ffmpeg"});
    server = start(fmt::format("exec Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 {}x{}x24 2>/dev/null",
                               size.width, size.height));
    REQUIRE(eventually([&] { return server->output().ends_with('\n'); }));
    display = fmt::format(
        "export DISPLAY=:{} SDL_AUDIODRIVER=disk SDL_DISKAUDIOFILE=heard; unset WAYLAND_DISPLAY; ",
        std::stoi(server->output()));
  }

  // With no window manager, the window is in the corner and keys go to whatever is under the pointer.
  void act(const std::string& actions) const { must(display + "xdotool " + actions); }
  static std::string onWindow(const std::string& action) {
    return "search --onlyvisible --name pixelcrypt " + action;
  }
  bool titleSays(const std::string& text) const {
    return eventually([&] { return run(display + "xdotool " + onWindow("getwindowname")).says(text); });
  }

  reference::Rgb screenshot() const {
    must(display +
         "ffmpeg -v error -y -f x11grab -draw_mouse 0 -i $DISPLAY -frames 1 -f rawvideo -pix_fmt rgb24 "
         "screen");
    return {screenSize, read("screen")};
  }

  Size screenSize;
  std::unique_ptr<Process> server;
  std::string display;  // a shell prefix for commands that use the display
};

}  // namespace pxc::test
