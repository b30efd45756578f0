#pragma once

#include "gl/context.h"

namespace pxc::app {

// A second context, in a hidden window. One from EGL would not do: NVIDIA's driver refuses it beside GLX's.
std::unique_ptr<gl::Context> openSideContext();

}  // namespace pxc::app
