// A peer's shared library. It is loaded at run time, so that the build needs neither it nor its licence.
#pragma once

#include <dlfcn.h>

#include "base/error.h"

namespace pxc::bench {

// The library stays loaded, since it may have started threads.
class PeerLibrary {
 public:
  // Throws PXC_ERROR_UNAVAILABLE if it is not on the loader's path.
  explicit PeerLibrary(const char* name) : handle_(require(dlopen(name, RTLD_NOW))) {}

  template <typename Signature>
  Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(require(dlsym(handle_, name)));
  }

 private:
  static void* require(void* found) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread.
    if (found == nullptr) fail(PXC_ERROR_UNAVAILABLE, "{}", dlerror());
    return found;
  }

  void* handle_;
};

}  // namespace pxc::bench
