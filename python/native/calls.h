// Calling the library from Python: the GIL, exceptions and ownership.
#pragma once

#include <nanobind/nanobind.h>
#include <pixelcrypt/age.h>
#include <unistd.h>

#include <exception>
#include <utility>

#include "python/native/shutdown.h"

namespace pxc::python {

namespace nb = nanobind;

// Raises the Python exception for a status. It needs the GIL.
[[noreturn]] void raiseStatus(pxc_status status, const char* message);

// Takes the GIL and runs a callback's action, which returns whether it succeeded. The library learns only
// that the callback failed, so an exception goes to `keep`.
template <typename Action, typename Keep>
int runCallback(Action&& action, Keep&& keep) noexcept {
  if (isShuttingDown()) return 1;
  const nb::gil_scoped_acquire acquired;
  if (!acquired) return 1;
  try {
    return action() ? 0 : 1;
  } catch (...) {
    keep(std::current_exception());
    return 1;
  }
}

template <typename Call>
pxc_status withoutGil(Call&& call) {
  const ReleasedGil released;
  return call();
}

// Raises the exception of a failed call's callback, or else the library's own.
inline void check(pxc_status status, const std::exception_ptr& cause = nullptr) {
  if (status == PXC_OK) return;
  if (cause) std::rethrow_exception(cause);
  raiseStatus(status, pxc_error_message());
}

// Owns one of the library's objects, in the process that made it. Destroying it needs the GIL, and releases
// it, because that may wait for a thread which is in a callback.
template <typename T, auto Destroy>
class Handle {
 public:
  // `create` takes the place for the result. Its callbacks leave their exception in `cause`.
  template <typename Create>
  explicit Handle(Create create, const std::exception_ptr& cause = nullptr) {
    check(withoutGil([&] { return create(&object_); }), cause);
  }
  Handle(Handle&& other) noexcept
      : object_(std::exchange(other.object_, nullptr)), process_(other.process_) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle() {
    if (object_ == nullptr || process_ != getpid()) return;
    const ReleasedGil released;
    Destroy(object_);
  }

  // It needs the GIL.
  T* get() const {
    if (process_ != getpid())
      raiseStatus(PXC_ERROR_STATE,
                  "an identity or file does not survive fork(); open it again in this process");
    return object_;
  }

 private:
  T* object_ = nullptr;
  pid_t process_ = getpid();
};

using Engine = Handle<pxc_engine, pxc_engine_destroy>;
using Identity = Handle<pxc_identity, pxc_identity_destroy>;

void defineFiles(nb::module_& module);
void defineBuffers(nb::module_& module);

}  // namespace pxc::python
