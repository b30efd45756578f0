// Stands in for the cuda engine in pixelcrypt-vault. Its device is lost during the first ECDSA signature.
#include "tests/vault/daemon/gated_engine.h"
#include "vault/engine/cuda/engine.h"

namespace pxc::cuda {
namespace {

class FragileEngine final : public test::GatedEngine {
 public:
  explicit FragileEngine(ByteView masterKey) : GatedEngine(masterKey) { isOpen = false; }

  void start(uint32_t number, VaultOperation operation, uint32_t count) override {
    GatedEngine::start(number, operation, count);
    if (started != 0) isLost = true;
  }
};

}  // namespace

std::unique_ptr<VaultEngine> startVault(const VaultKeys& keys, GpuUse /*use*/,
                                        std::chrono::seconds /*watchdogTimeout*/) {
  return std::make_unique<FragileEngine>(keys.master);
}

}  // namespace pxc::cuda
