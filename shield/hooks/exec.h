// An exec whose program is shielded too, or is refused.
#pragma once

namespace pxc::shield {

// As execveat, with the negative of its error. The child of a vfork calls it, so it changes nothing shared.
long execShielded(int folder, const char* path, char* const* arguments, char* const* environment, long flags);

}  // namespace pxc::shield
