// The viewer's window, and the input that it gets.
#pragma once

#include "apps/common/vulkan_window.h"
#include "apps/pixelcrypt-remote/link/socket.h"
#include "apps/pixelcrypt-remote/viewer/event.h"
#include "apps/pixelcrypt-remote/viewer/keyboard.h"
#include "apps/pixelcrypt-remote/viewer/keyboard_grab.h"

namespace pxc::remote {

class ViewerWindow : public app::VulkanWindow {
 public:
  ViewerWindow();

  // If it `follows`, the window is shown with a pixel for each of the desktop's, unless it fills the screen.
  void setDesktop(Size desktop, bool follows);
  // While the desktop has a cursor, the local one is hidden.
  void hideCursor(bool hidden);

  // Works like waitFor, but window events also end the wait.
  void wait(std::vector<pollfd> descriptors, Clock::duration timeout);
  std::vector<Input> takeInput() { return std::exchange(inputs_, {}); }
  bool takeExposure() { return std::exchange(exposed_, false); }
  bool isClosed() const;
  bool holdsKeyboard() const { return holdsKeyboard_; }

  bool hasFocus() const;
  bool takeFocusLoss() { return std::exchange(hasLostFocus_, false); }
  // The text is valid until the next call on the window, and is empty if the clipboard has none.
  ByteView clipboard() const;
  void setClipboard(ByteView text);

 private:
  static ViewerWindow& of(GLFWwindow* window);

  void onKey(int key, int scancode, int action, int modifiers);
  void onFocus(bool isFocused);
  void setGrab(bool isWanted);
  void onMove(double x, double y);
  void onButton(int button, bool down);
  void onScroll(double amount, double& rest, uint8_t forward);

  std::vector<Input> inputs_;
  Keyboard keyboard_{inputs_};
  KeyboardGrab grab_{handle()};
  Event waitEnded_;
  Size desktop_;
  std::array<double, 2> scrolled_{};  // the fractions of a notch left over, horizontal and vertical
  bool exposed_ = false;
  bool hasLostFocus_ = false;
  bool isGrabWanted_ = false;
  bool holdsKeyboard_ = false;
  bool isTappingControl_ = false;
};

}  // namespace pxc::remote
