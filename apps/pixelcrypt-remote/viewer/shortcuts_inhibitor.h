// Asks a Wayland compositor to pass its shortcuts to a surface, whenever that has the focus.
#pragma once

#include <memory>

#include "base/owned.h"

struct wl_display;
struct wl_surface;

namespace pxc::remote {

// The request lasts as long as the result, which is null if the compositor lacks the protocol. One that has
// it may still ask the user.
std::unique_ptr<NonCopyable> inhibitShortcuts(wl_display* display, wl_surface* surface);

}  // namespace pxc::remote
