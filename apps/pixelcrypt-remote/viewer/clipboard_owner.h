// GLFW waits for ever for a clipboard whose owner is stopped or hung, so the owner is tried first.
#pragma once

struct GLFWwindow;

namespace pxc::remote {

// Handles the window's events while it waits, for up to half a second. It cannot tell on Wayland.
bool isClipboardOwnerHung(GLFWwindow* window);

}  // namespace pxc::remote
