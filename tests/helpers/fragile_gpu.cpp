// Stands in for the cuda engine in pixelcrypt-vault. Its device is lost during the first ECDSA signature
// after it has generated a key, and so not in the self-test.
#include "tests/vault/daemon/gated_engine.h"
#include "vault/engine/cuda/engine.h"

namespace pxc::cuda {
namespace {

class FragileEngine final : public test::GatedEngine {
 public:
  explicit FragileEngine(ByteView masterKey) : GatedEngine(masterKey) {}

  void start(uint32_t number, VaultOperation operation, uint32_t count) override {
    if (operation == VaultOperation::Generate) isOpen = false;
    GatedEngine::start(number, operation, count);
    if (operation == heldOperation && !isOpen) isLost = true;
    if (operation == heldOperation && isOpen) letOneThrough();
  }
};

}  // namespace

std::unique_ptr<VaultEngine> startVault(const VaultKeys& keys, GpuUse /*use*/,
                                        std::chrono::seconds /*watchdogTimeout*/) {
  return std::make_unique<FragileEngine>(keys.master);
}

}  // namespace pxc::cuda
