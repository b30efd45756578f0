// The application's context. It is used only while it is current, and is left in the state it was found in.
#pragma once

#include "gl/context.h"

namespace pxc::gl {

// Returns null if this thread has no GLX context.
void* currentGlxContext();
// Returns this thread's EGL or GLX context, or null.
void* currentContext();

// Wraps the EGL or GLX context that is current on this thread.
std::unique_ptr<Context> borrowCurrentContext();

}  // namespace pxc::gl
