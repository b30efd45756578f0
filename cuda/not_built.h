#pragma once

#include "base/error.h"

namespace pxc::cuda {

[[noreturn]] inline void failNotBuilt() {
  fail(PXC_ERROR_UNAVAILABLE, "this build has no CUDA; build again with a working nvcc on the PATH");
}

}  // namespace pxc::cuda
