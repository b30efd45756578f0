// Patches libc's functions to jump to the shield's replacements.
#pragma once

namespace pxc::shield {

void replaceLibcFunctions();

}  // namespace pxc::shield
