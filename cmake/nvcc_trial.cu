// An nvcc that can build this can build our kernels, which include the same headers.
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#if __cplusplus < 202002L
#error "nvcc does not compile C++20 with this host compiler"
#endif

__global__ void trial() {}

int main() {
  trial<<<1, 1>>>();
  return cudaGetLastError();
}
