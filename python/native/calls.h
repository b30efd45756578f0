// Calling the library from Python: the GIL, exceptions and ownership.
#pragma once

#include <nanobind/nanobind.h>
#include <pixelcrypt/age.h>
#include <unistd.h>

#include <exception>
#include <utility>

namespace pxc::python {

namespace nb = nanobind;

// Raises the Python exception for a status. It needs the GIL.
[[noreturn]] void raiseStatus(pxc_status status, const char* message);

// Carries a callback's exception through the library, which knows only that the callback failed. The GIL
// guards it.
class CallbackError {
 public:
  // Takes the GIL and runs the action. Returns the callback's result.
  template <typename Action>
  int capture(Action&& action) noexcept {
    const nb::gil_scoped_acquire acquired;
    try {
      action();
      return 0;
    } catch (...) {
      if (!first_) first_ = std::current_exception();
      return 1;
    }
  }
  std::exception_ptr take() { return std::exchange(first_, nullptr); }

 private:
  std::exception_ptr first_;
};

// Runs a call without the GIL. If it fails, this raises the first callback's exception, or else its own.
template <typename Call>
void callLibrary(Call&& call, std::initializer_list<CallbackError*> callbacks = {}) {
  const pxc_status status = [&] {
    const nb::gil_scoped_release released;
    return call();
  }();
  if (status == PXC_OK) return;
  std::exception_ptr cause;
  for (CallbackError* callback : callbacks) {
    if (const std::exception_ptr error = callback->take(); !cause) cause = error;
  }
  if (cause) std::rethrow_exception(cause);
  raiseStatus(status, pxc_error_message());
}

// Owns one of the library's objects, in the process that made it. Destroying it needs the GIL, and releases
// it, because that may wait for a thread which is in a callback.
template <typename T, auto Destroy>
class Handle {
 public:
  // `create` takes the place for the result.
  template <typename Create>
  explicit Handle(Create create, std::initializer_list<CallbackError*> callbacks = {}) {
    callLibrary([&] { return create(&object_); }, callbacks);
  }
  Handle(Handle&& other) noexcept
      : object_(std::exchange(other.object_, nullptr)), process_(other.process_) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle() {
    if (object_ == nullptr || process_ != getpid()) return;
    const nb::gil_scoped_release released;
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
