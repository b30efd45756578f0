// Takes the window manager's own shortcuts, such as Alt+Tab, for a window.
#pragma once

#include <memory>

#include "base/owned.h"

struct GLFWwindow;

namespace pxc::remote {

class KeyboardGrab {
 public:
  explicit KeyboardGrab(GLFWwindow* window) : window_(window) {}

  // Returns whether the window now holds the keyboard. Another program, or the compositor, may prevent that.
  bool set(bool grabs, bool hasFocus);

 private:
  GLFWwindow* window_;
  std::unique_ptr<NonCopyable> inhibitor_;
};

}  // namespace pxc::remote
