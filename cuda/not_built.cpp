#include "cuda/backend.h"
#include "bench/cuda/bare_transfer.h"
#include "bench/cuda/stopwatch.h"
#include "vault/engine/cuda/engine.h"

namespace pxc::cuda {
namespace {

[[noreturn]] void refuse() {
  fail(PXC_ERROR_UNAVAILABLE, "this build has no CUDA; build again with a working nvcc on the PATH");
}

}  // namespace

std::vector<Candidate> findDevices() { refuse(); }
std::shared_ptr<uint8_t> pinnedMemory(uint64_t /*size*/) { refuse(); }
std::function<void()> copierBothWays(uint64_t /*size*/) { refuse(); }
std::unique_ptr<VaultEngine> startVault(const VaultKeys& /*keys*/, std::chrono::seconds /*patience*/) {
  refuse();
}
Bytes deviceMemoryOf(const VaultEngine& /*engine*/) { refuse(); }
Timings timeEncryption(const TimedAes& /*aes*/, ByteView /*trials*/) { refuse(); }
LastRoundTimings timeLastRound(const TimedAes& /*aes*/, ByteView /*trials*/) { refuse(); }
Timings timeGhash(GhashKind /*kind*/, const Block& /*factor*/, ByteView /*trials*/) { refuse(); }

}  // namespace pxc::cuda
