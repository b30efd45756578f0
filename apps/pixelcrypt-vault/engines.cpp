#include "apps/pixelcrypt-vault/engines.h"

#include "apps/common/terminal.h"
#include "vault/engine/cuda/engine.h"
#include "vault/engine/software/engine.h"

namespace pxc::vault {

std::unique_ptr<VaultEngine> startEngine(const CommandOptions& options, const VaultKeys& keys) {
  if (options.engine == "software") {
    app::warn("the software engine keeps keys in host memory, and so protects nothing");
    return startSoftwareEngine(keys);
  }
  try {
    return cuda::startVault(keys, options.gpu == "shared" ? cuda::GpuUse::Shared : cuda::GpuUse::Exclusive,
                            std::chrono::seconds(options.watchdog.value_or(kDefaultWatchdog)));
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_UNAVAILABLE) throw;
    fail(error.status(), "{}; for development, '--engine software' runs with no GPU and no protection",
         error.what());
  }
}

}  // namespace pxc::vault
