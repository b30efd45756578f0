#include "tests/vault/engine/emulated_engine.h"

#include "tests/vault/engine/emulated_warp.h"
// This header needs the emulated intrinsics above.
#include "vault/engine/cuda/operations.cuh"

namespace pxc::test {
namespace {

namespace device = cuda::vault;

class EmulatedEngine final : public VaultEngine {
 public:
  EmulatedEngine(const VaultKeys& keys, ByteView seed) {
    device::computeTables(tables_);
    std::array<uint32_t, 32> words{};
    std::memcpy(words.data(), keys.master.data(), 32);
    std::memcpy(&words[8], seed.data(), 32);
    std::memcpy(&words[16], keys.page.data(), 32);
    if (!keys.nextMaster.empty()) std::memcpy(&words[24], keys.nextMaster.data(), 32);
    for (uint32_t lane = 0; lane < 32; ++lane) secrets_.emplace_back(words[lane], lane);
  }

  const char* name() const override { return "emulated"; }
  std::string device() const override { return "one warp"; }
  uint32_t slotCount() const override { return 1; }
  VaultSlot& slot(uint32_t /*number*/) override { return slot_; }
  uint32_t itemsPerJob(VaultOperation /*operation*/) const override { return kSlotItems; }
  bool isDone(uint32_t /*slot*/) override { return true; }
  void checkAlive() const override {}

  void start(uint32_t /*slot*/, VaultOperation operation, uint32_t count) override {
    std::vector<uint32_t> tasks;
    device::planTasks(operation, 0, {slot_.items, count}, tasks);
    for (const uint32_t task : tasks) {
      runWarp([&] {
        const device::Task unpacked = device::Task::unpacked(task);
        serve(unpacked, nonceHintFor(unpacked, slot_), &slot_, keys_.data(), secrets_[kernel::laneId()],
              tables_, rows_);
      });
    }
  }

 private:
  VaultSlot slot_{};
  std::vector<WrappedKey> keys_{kKeyIndices};
  device::VaultTables tables_{};
  device::TextRows rows_{};
  std::vector<device::Secrets> secrets_;
};

}  // namespace

std::unique_ptr<VaultEngine> startEmulatedEngine(const VaultKeys& keys, ByteView seed) {
  return std::make_unique<EmulatedEngine>(keys, seed);
}

}  // namespace pxc::test
