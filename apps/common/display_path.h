// Checks whether a window's pictures reach the screen without leaving the GPU that draws them.
#pragma once

#include "apps/common/permission.h"
#include "vk/device.h"

namespace pxc::app {

// Requires permission if the pictures of a discrete GPU may cross system RAM.
void checkDisplayPath(const vk::Device& device, Permission& permission);
// Opens an engine on the device that draws a window, and checks that.
EngineHandle openEngineForWindow(const vk::Device& device, Permission& permission);

}  // namespace pxc::app
