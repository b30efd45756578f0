#include "vault/engine/engine.h"

#include <thread>

#include "base/error.h"
#include "base/host_crypto.h"
#include "base/secret.h"

namespace pxc {

void fillPageKey(std::span<uint8_t, kPageKeySize> key, ByteView given) {
  if (given.empty()) return fillFromKernel(key);
  if (given.size() != key.size()) fail(PXC_ERROR_KEY_SIZE, "a page key has {} bytes", key.size());
  copySecret(key.data(), given);
}

void VaultEngine::run(uint32_t slot, VaultOperation operation, uint32_t count) {
  start(slot, operation, count);
  while (!isDone(slot)) {
    checkAlive();
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

}  // namespace pxc
