#include "bench/cuda/matrix_product.h"

#include <library_types.h>

#include <bit>
#include <chrono>
#include <cmath>
#include <random>

#include "bench/peer_library.h"
#include "cuda/runtime.h"

namespace pxc::cuda {
namespace {

class MatrixProduct : public NonCopyable {
 public:
  MatrixProduct() {
    std::mt19937 generator(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run multiplies the same matrix
    std::normal_distribution<float> normal;
    for (uint16_t& element : factor_)
      element = static_cast<uint16_t>(std::bit_cast<uint32_t>(normal(generator)) >> 16);
    check(cudaMemcpy(input_.memory().pointer(), factor_.data(), input_.size(), cudaMemcpyHostToDevice),
          "upload a matrix");
    checkCublas(library_.function<int(void**)>("cublasCreate_v2")(&handle_));
  }
  ~MatrixProduct() override { destroy_(handle_); }

  double run(double seconds) const {
    using Clock = std::chrono::steady_clock;
    constexpr int kProductsPerWait = 32;
    check(cudaMemset(output_.memory().pointer(), 0, output_.size()), "clear a matrix");
    const Clock::time_point start = Clock::now();
    double elapsed = 0;
    double products = 0;
    while (elapsed < seconds) {
      for (int i = 0; i < kProductsPerWait; ++i) multiply();
      check(cudaDeviceSynchronize(), "multiply matrices");
      products += kProductsPerWait;
      elapsed = std::chrono::duration<double>(Clock::now() - start).count();
    }
    checkFirstColumn();
    return products * 2 * std::pow(kSide, 3) / elapsed / 1e12;
  }

 private:
  static constexpr int kSide = 8192;
  static constexpr size_t kElements = size_t{kSide} * kSide;
  using Gemm = int(void*, int, int, int, int, int, const void*, const void*, cudaDataType, int, const void*,
                   cudaDataType, int, const void*, void*, cudaDataType, int, int, int);

  static void checkCublas(int status) {
    if (status != 0) fail(PXC_ERROR_DEVICE, "cuBLAS failed with status {}", status);
  }
  static float valueOf(uint16_t element) { return std::bit_cast<float>(uint32_t{element} << 16); }

  // It multiplies the matrix's transpose by the matrix.
  void multiply() const {
    constexpr int kCompute32F = 68;
    constexpr int kDefaultAlgorithm = -1;
    const float one = 1;
    const float zero = 0;
    const void* input = input_.memory().pointer();
    checkCublas(gemm_(handle_, 1, 0, kSide, kSide, kSide, &one, input, CUDA_R_16BF, kSide, input, CUDA_R_16BF,
                      kSide, &zero, output_.memory().pointer(), CUDA_R_16BF, kSide, kCompute32F,
                      kDefaultAlgorithm));
  }

  void checkFirstColumn() const {
    std::array<uint16_t, 16> found{};
    check(cudaMemcpy(found.data(), output_.memory().pointer(), sizeof found, cudaMemcpyDeviceToHost),
          "read a matrix");
    for (size_t row = 0; row < found.size(); ++row) {
      double sum = 0;
      for (size_t i = 0; i < kSide; ++i) sum += valueOf(factor_[row * kSide + i]) * valueOf(factor_[i]);
      if (std::abs(valueOf(found[row]) - sum) > 0.1 + std::abs(sum) / 100)
        fail(PXC_ERROR_DEVICE, "the matrix product is wrong");
    }
  }

  bench::PeerLibrary library_{"libcublas.so.13"};
  Gemm* gemm_ = library_.function<Gemm>("cublasGemmEx");
  int (*destroy_)(void*) = library_.function<int(void*)>("cublasDestroy_v2");
  std::vector<uint16_t> factor_ = std::vector<uint16_t>(kElements);
  DeviceBuffer input_{2 * kElements};
  DeviceBuffer output_{2 * kElements};
  void* handle_ = nullptr;
};

}  // namespace

std::function<double(double)> matrixMultiplier() {
  return std::bind_front(&MatrixProduct::run, std::make_shared<MatrixProduct>());
}

}  // namespace pxc::cuda
