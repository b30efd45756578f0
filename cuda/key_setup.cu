// Imports or derives one key: thread 0 expands it, then each thread makes one power of its hash key.
// Timing: see engine/kernels/key_setup.inc.
#include "cuda/messages.cuh"

namespace pxc::cuda {
namespace {

struct KeySetup {
  KeyRecord* keys;
  const KeyRequest& request;
  const Tables& tables;
  KeyScratch& scratch;

#include "engine/kernels/sha256.inc"
// These two includes depend on the one above.
#include "engine/kernels/hkdf.inc"
#include "engine/kernels/key_setup.inc"
};

__global__ __launch_bounds__(kPowerCount) void setUp(KeyRecord* keys, const KeyRequest* staged) {
  __shared__ KeyRequest request;  // one trip over the bus, not one for each field
  __shared__ KeyScratch scratch;
  __shared__ uvec4 hashKey;
  static_assert(sizeof request <= kPowerCount * sizeof(uint));
  if (threadIdx.x < sizeof request / sizeof(uint)) {
    reinterpret_cast<uint*>(&request)[threadIdx.x] = reinterpret_cast<const uint*>(staged)[threadIdx.x];
  }
  __syncthreads();

  KeySetup setup{keys, request, kTables, scratch};
  if (threadIdx.x == 0) hashKey = setup.setUpKey();
  __syncthreads();
  setup.setUpPower(hashKey, threadIdx.x);
}

}  // namespace

cudaError_t launchKeySetup(KeyRecord* keys, const KeyRequest* request, cudaStream_t stream) {
  return startKernel(setUp, {1, kPowerCount, 0}, stream, keys, request);
}

}  // namespace pxc::cuda
