// Checks whether a window's pictures reach the screen without leaving the GPU that draws them.
#pragma once

#include "apps/common/permission.h"
#include "vk/device.h"

namespace pxc::app {

// Opens an engine on the device that draws a window. It needs permission if the pictures may cross system
// RAM.
EngineHandle openEngineForWindow(const vk::Device& device, Permission& permission);

}  // namespace pxc::app
