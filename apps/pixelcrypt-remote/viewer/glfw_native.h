// Calls GLFW's native access functions.
#pragma once

#include <dlfcn.h>

namespace pxc::remote {

// GLFW has these only for the platforms that it was built for, and another build may be installed in its
// place.
template <typename Result, typename... Arguments>
Result callNative(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name))(arguments...);
}

}  // namespace pxc::remote
