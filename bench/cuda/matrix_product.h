// A neighbour for the vault: cuBLAS multiplying bf16 matrices, as training does.
#pragma once

#include <functional>

namespace pxc::cuda {

// The result keeps the GPU busy for that many seconds, checks the last product, and returns the TFLOP/s.
// Throws PXC_ERROR_UNAVAILABLE if cuBLAS is not on the loader's path.
std::function<double(double seconds)> matrixMultiplier();

}  // namespace pxc::cuda
