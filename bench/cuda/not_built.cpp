// Stands in for the benchmark's CUDA code in a build that leaves it out.
#include "cuda/not_built.h"
#include "bench/cuda/bare_transfer.h"
#include "bench/cuda/matrix_product.h"
#include "bench/cuda/nvjpeg.h"
#include "bench/cuda/stopwatch.h"

namespace pxc::cuda {

std::shared_ptr<uint8_t> pinnedMemory(uint64_t /*size*/) { failNotBuilt(); }
std::function<void()> copierBothWays(uint64_t /*size*/) { failNotBuilt(); }
std::function<double(double)> matrixMultiplier() { failNotBuilt(); }
std::vector<NvjpegBatch> prepareNvjpeg(NvjpegBackend /*backend*/, std::span<const ByteView> /*files*/,
                                       Size /*size*/, size_t /*batchCount*/) {
  failNotBuilt();
}
Timings timeEncryption(const TimedAes& /*aes*/, ByteView /*trials*/) { failNotBuilt(); }
LastRoundTimings timeLastRound(const TimedAes& /*aes*/, ByteView /*trials*/) { failNotBuilt(); }
Timings timeGhash(GhashKind /*kind*/, const Block& /*factor*/, ByteView /*trials*/) { failNotBuilt(); }

}  // namespace pxc::cuda
