// Stands in for the vault's CUDA engine in a build that leaves it out.
#include "cuda/not_built.h"
#include "vault/engine/cuda/engine.h"

namespace pxc::cuda {

std::unique_ptr<VaultEngine> startVault(const VaultKeys& /*keys*/, GpuUse /*use*/,
                                        std::chrono::seconds /*watchdogTimeout*/) {
  failNotBuilt();
}
Bytes deviceMemoryOf(const VaultEngine& /*engine*/) { failNotBuilt(); }

}  // namespace pxc::cuda
