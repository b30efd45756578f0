// Takes the window manager's own shortcuts, such as Alt+Tab, for a window.
#pragma once

struct GLFWwindow;

namespace pxc::remote {

// Returns whether the window now holds the keyboard. It never does on Wayland, or while another program does.
bool grabKeyboard(GLFWwindow* window, bool grabs);

}  // namespace pxc::remote
