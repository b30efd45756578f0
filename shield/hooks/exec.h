// Replaces exec: the new program is either shielded too, or refused.
#pragma once

namespace pxc::shield {

// Works like execveat, but returns a negative errno. A vfork child may call it, so it modifies no shared
// state.
long execShielded(int folder, const char* path, char* const* arguments, char* const* environment, long flags);

}  // namespace pxc::shield
