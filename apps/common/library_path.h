#pragma once

#include <string>

namespace pxc::app {

// Finds one of the project's libraries from this program's own place, or throws PXC_ERROR_UNAVAILABLE.
std::string libraryPath(const std::string& name);

}  // namespace pxc::app
