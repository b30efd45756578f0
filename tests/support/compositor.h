// A sandbox with a Wayland compositor of its own: sway, with no screen and no GPU.
#pragma once

#include "tests/support/sandbox.h"

namespace pxc::test {

class Compositor : public Sandbox {
 public:
  static constexpr Size kScreen = {800, 600};

  Compositor();

  // Starts a program as a client, with a GLFW that uses Wayland. Its audio goes to the file "heard".
  std::unique_ptr<Process> startClient(const std::string& command) const;
  // Changes to another workspace, and back.
  void hideWindows() const { swayCommand("workspace 2"); }
  void showWindows() const { swayCommand("workspace 1"); }
  // Sends sway a command.
  void swayCommand(const std::string& command) const;
  void type(char letter) const;
  // Taps the key with that Linux code, to which it gives that keysym.
  void tap(int code, const char* keysym) const;
  // Returns true if a window's JSON description eventually contains this text.
  bool describes(const std::string& text) const;
  reference::Rgb screenshot() const;
  std::filesystem::path socket() const { return runtime_.path("wayland-1"); }
  void stop() { sway_.reset(); }

 private:
  Sandbox runtime_;
  std::string environment_;
  std::string glfwFolder_;
  std::unique_ptr<Process> sway_;
  std::unique_ptr<Process> keyboard_;
};

}  // namespace pxc::test
