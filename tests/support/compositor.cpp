#include "tests/support/compositor.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <unistd.h>

namespace pxc::test {

Compositor::Compositor() {
  engine();
  need({"ffmpeg", "grim", "setpriv", "sway", "swaymsg", "wtype"});
  if (std::string_view(glfwGetVersionString()).find("Wayland") == std::string_view::npos) {
    const std::filesystem::path folder = testsFolder() / "../../servers/wayland";
    if (!exists(folder / "libglfw.so.3"))
      skipSuite("GLFW lacks Wayland; scripts/unpack-servers gets one that has it");
    glfwFolder_ = folder;
  }

  runtime_.write("config", viewOf(fmt::format("output * resolution {}x{}\n"
                                              "default_border none\n"
                                              "swaybg_command -\n"
                                              "xwayland disable\n",
                                              kScreen.width, kScreen.height)));
  // Sway does not run as root.
  const bool isRoot = geteuid() == 0;
  if (isRoot) runtime_.must("chown nobody .. . config");
  environment_ =
      fmt::format("unset DISPLAY SWAYSOCK WAYLAND_DISPLAY XDG_SESSION_TYPE; export XDG_RUNTIME_DIR='{}'; ",
                  runtime_.path(".").native());
  // Sway wants that option wherever NVIDIA's driver is loaded, even to draw with pixman.
  sway_ = runtime_.start(fmt::format(
      "{}WLR_BACKENDS=headless WLR_RENDERER=pixman exec {} sway --unsupported-gpu --config config",
      environment_, isRoot ? "setpriv --reuid nobody --regid nogroup --clear-groups" : ""));
  environment_ += "export WAYLAND_DISPLAY=wayland-1 SWAYSOCK=$(echo \"$XDG_RUNTIME_DIR\"/sway-ipc.*); ";
  REQUIRE_MESSAGE(
      eventually([&] { return run(environment_ + "swaymsg -t get_workspaces").says("HEADLESS-1"); }),
      sway_->output());

  // A client gets keys only if the seat had a keyboard before they were typed.
  keyboard_ = start(environment_ + "exec wtype -s 600000");
  REQUIRE(eventually([&] { return run(environment_ + "swaymsg -t get_inputs").says("keyboard"); }));
}

std::unique_ptr<Process> Compositor::startClient(const std::string& command) const {
  return start(fmt::format("{}{} SDL_AUDIODRIVER=disk SDL_DISKAUDIOFILE=heard exec {}", environment_,
                           glfwFolder_.empty() ? "" : fmt::format("LD_LIBRARY_PATH='{}'", glfwFolder_),
                           command));
}

void Compositor::swayCommand(const std::string& command) const { must(environment_ + "swaymsg " + command); }

// wtype gives its first key the code that GLFW takes for Escape, so that one is only released.
void Compositor::type(char letter) const { must(fmt::format("{}wtype -p F20 {}", environment_, letter)); }

// wtype numbers keys in the order in which they are named, so others are released until the code is reached.
void Compositor::tap(int code, const char* keysym) const {
  std::string fillers;
  for (int other = 1; other < code; ++other) fillers += fmt::format(" -p U{:X}", 0x4e00 + other);
  must(fmt::format("{}wtype{} -k {}", environment_, fillers, keysym));
}

bool Compositor::describes(const std::string& text) const {
  return eventually([&] { return must(environment_ + "sleep 0.05; swaymsg -t get_tree").says(text); });
}

reference::Rgb Compositor::screenshot() const {
  must(environment_ + "sleep 0.05; grim -t ppm 000001.ppm");
  return picture(".", 1);
}

}  // namespace pxc::test
