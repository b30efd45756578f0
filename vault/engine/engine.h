// The holder of the vault's master key. It is given only wrapped keys, apart from the moment of an import.
#pragma once

#include <string>

#include "base/bytes.h"
#include "base/owned.h"
#include "vault/protocol/job.h"

namespace pxc {

// Fills the page key from the operating system's generator. Only a test gives a key, to check pages against
// OpenSSL.
void fillPageKey(std::span<uint8_t, kPageKeySize> key, ByteView given);

struct VaultKeys {
  ByteView master;
  ByteView page = {};        // as fillPageKey() takes it
  ByteView nextMaster = {};  // an engine that has none refuses to Rewrap
};

// It is thread-safe, as long as each slot has one user at a time.
class VaultEngine : public NonCopyable {
 public:
  // Returns "cuda" or "software".
  virtual const char* name() const = 0;
  virtual std::string device() const = 0;

  // The number of concurrent jobs that keep the engine busy. The slots' memory is locked, or is the engine's
  // own.
  virtual uint32_t slotCount() const = 0;
  virtual VaultSlot& slot(uint32_t number) = 0;
  // The largest job that keeps no other job waiting for long, in items. It is at most kSlotItems.
  virtual uint32_t itemsPerJob(VaultOperation operation) const = 0;

  // Starts on the slot's first `count` items. An engine on the host finishes them before it returns.
  virtual void start(uint32_t slot, VaultOperation operation, uint32_t count) = 0;
  // This is cheap enough to spin on. Once it is true, each item has its status.
  virtual bool isDone(uint32_t slot) = 0;
  // This is as cheap as isDone(). Throws PXC_ERROR_DEVICE once the device is lost; no job will then finish.
  virtual void checkAlive() const = 0;
  // While the watchdog is held, an engine that has one keeps its keys however long this process is suspended.
  virtual void holdWatchdog(bool /*isHeld*/) {}

  // Starts a job, and waits until it is done.
  void run(uint32_t slot, VaultOperation operation, uint32_t count);
};

}  // namespace pxc
