#include "cuda/backend.h"

namespace pxc::cuda {

std::vector<Candidate> findDevices() {
  fail(PXC_ERROR_UNAVAILABLE, "this build has no CUDA; build again with nvcc on the PATH");
}

std::function<void()> copierBothWays(uint64_t /*size*/) {
  fail(PXC_ERROR_UNAVAILABLE, "this build has no CUDA");
}

}  // namespace pxc::cuda
