// Leaving the interpreter while daemon threads are in the library.
//
// Python ends a thread that takes the GIL during finalisation by unwinding it, which aborts in C++. So just
// before that, the calls of other threads are cancelled and awaited, and those threads then sleep for good.
#pragma once

#include <nanobind/nanobind.h>

namespace pxc::python {

// Releases the GIL for a call to the library.
class ReleasedGil {
 public:
  ReleasedGil();
  ReleasedGil(ReleasedGil&&) = delete;
  ~ReleasedGil();

 private:
  PyThreadState* state_;
};

// Whether another thread is ending the interpreter. A callback must then fail without taking the GIL.
bool isShuttingDown();
void registerShutdown();

}  // namespace pxc::python
