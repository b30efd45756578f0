#pragma once

#include <atomic>

#include "base/error.h"
#include "vault/engine/software/engine.h"

namespace pxc::test {

// Clears a terminal, by ESC and by C1's CSI, and has a DEL and a byte that is not UTF-8.
constexpr const char* kOddText = "odd\x1b[2J\xc2\x9bJ\x7f\xff";

// The software engine, whose jobs of one kind wait until they are let through, and which can be lost.
class GatedEngine : public VaultEngine {
 public:
  explicit GatedEngine(ByteView masterKey)
      : inner_(vault::startSoftwareEngine({masterKey})), held_(slotCount()) {}

  const char* name() const override { return shownName; }
  std::string device() const override { return kOddText; }
  uint32_t slotCount() const final { return inner_->slotCount(); }
  VaultSlot& slot(uint32_t number) override { return inner_->slot(number); }
  uint32_t itemsPerJob(VaultOperation operation) const override { return inner_->itemsPerJob(operation); }
  bool isDone(uint32_t number) override { return !held_[number] || isOpen; }

  void start(uint32_t number, VaultOperation operation, uint32_t count) override {
    inner_->start(number, operation, count);
    if (operation != heldOperation) return;
    held_[number] = true;
    latestSlot_ = number;
    latestCount = count;
    ++started;
  }

  void checkAlive() const override {
    if (isLost) fail(PXC_ERROR_DEVICE, "the GPU fell off the bus");
  }

  void holdWatchdog(bool isHeld) override { isWatchdogHeld = isHeld; }

  void letOneThrough() { held_[latestSlot_] = false; }

  std::atomic<const char*> shownName = "gated";
  std::atomic<VaultOperation> heldOperation = VaultOperation::EcdsaSign;
  std::atomic<bool> isOpen = true;
  std::atomic<bool> isWatchdogHeld = false;
  std::atomic<bool> isLost = false;
  std::atomic<uint32_t> started = 0;
  std::atomic<uint32_t> latestCount = 0;

 private:
  std::unique_ptr<VaultEngine> inner_;
  std::vector<std::atomic<bool>> held_;
  std::atomic<uint32_t> latestSlot_ = 0;
};

}  // namespace pxc::test
