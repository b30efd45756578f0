// The functions that take the place of libc's.
#pragma once

namespace pxc::shield {

void replaceLibcFunctions();

}  // namespace pxc::shield
