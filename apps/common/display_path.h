// Checks whether a window's pictures reach the screen without leaving the GPU that draws them.
#pragma once

#include "vk/device.h"

namespace pxc::app {

// Returns why the pictures of a discrete GPU may cross system RAM, or "".
std::string detourFrom(const vk::PhysicalDevice& physical);

}  // namespace pxc::app
