// The holder of the vault's master key. It is given only wrapped keys, apart from the moment of an import.
#pragma once

#include <string>

#include "base/bytes.h"
#include "base/owned.h"
#include "vault/protocol/job.h"

namespace pxc {

// An engine's page key is fresh from the kernel. Only a test gives one, to check pages against OpenSSL.
void fillPageKey(std::span<uint8_t, kPageKeySize> key, ByteView given);

struct VaultKeys {
  ByteView master;
  ByteView page = {};        // as fillPageKey() takes it
  ByteView nextMaster = {};  // an engine that has none refuses to Rewrap
};

// Any thread may call, as long as each slot has one user at a time.
class VaultEngine : public NonCopyable {
 public:
  // "cuda" or "software".
  virtual const char* name() const = 0;
  virtual std::string device() const = 0;

  // How many jobs it needs at once to be busy. Their memory is locked, or is the engine's own.
  virtual uint32_t slotCount() const = 0;
  virtual VaultSlot& slot(uint32_t number) = 0;
  // The most items of a job that keep no other job waiting for long. At most kSlotItems.
  virtual uint32_t itemsPerJob(VaultOperation operation) const = 0;

  // Starts on the slot's first `count` items. An engine on the host finishes them before it returns.
  virtual void start(uint32_t slot, VaultOperation operation, uint32_t count) = 0;
  // Cheap enough to spin on. Once it is true, each item has its status.
  virtual bool isDone(uint32_t slot) = 0;
  // As cheap. Throws PXC_ERROR_DEVICE once the device is lost; no job will then finish.
  virtual void checkAlive() const = 0;
  // While it is held, an engine that has a watchdog keeps its keys however long this process stands still.
  virtual void holdWatchdog(bool /*isHeld*/) {}

  // Starts, and waits until it is done.
  void run(uint32_t slot, VaultOperation operation, uint32_t count);
};

}  // namespace pxc
