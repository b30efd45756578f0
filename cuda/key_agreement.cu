// X25519 and HMAC, each in one thread. Timing: see engine/kernels/x25519.inc and hmac.inc.
#include "cuda/messages.cuh"

namespace pxc::cuda {
namespace {

struct Curve {
  KeyRecord* keys;
  const CurveRequest& request;

#include "engine/kernels/x25519.inc"
};

struct Mac {
  KeyRecord* keys;
  const MacRequest& request;
  const Tables& tables;

#include "engine/kernels/sha256.inc"
// This include depends on the one above.
#include "engine/kernels/hmac.inc"
};

__global__ __launch_bounds__(1) void runX25519(KeyRecord* keys, const __grid_constant__ CurveRequest request,
                                               uint* isNonzero) {
  *isNonzero = Curve{keys, request}.agree() ? 1 : 0;
}

__global__ __launch_bounds__(1) void runHmac(KeyRecord* keys, const __grid_constant__ MacRequest request) {
  Mac{keys, request, kTables}.hashPiece();
}

}  // namespace

cudaError_t launchX25519(KeyRecord* keys, const CurveRequest& request, uint32_t* isNonzero,
                         cudaStream_t stream) {
  return startKernel(runX25519, {1, 1, 0}, stream, keys, request, isNonzero);
}

cudaError_t launchHmac(KeyRecord* keys, const MacRequest& request, cudaStream_t stream) {
  return startKernel(runHmac, {1, 1, 0}, stream, keys, request);
}

}  // namespace pxc::cuda
