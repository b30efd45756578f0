// The base of the backends that run engine/kernels. Keys and stream states are slots in device memory.
#pragma once

#include <vector>

#include "engine/backend.h"
#include "engine/kernels/dialect.h"

namespace pxc {

// A growable array of records in device memory. It wipes each slot and buffer that it releases.
class SlotTable : public NonCopyable {
 public:
  SlotTable(Backend& backend, uint64_t recordSize) : backend_(backend), recordSize_(recordSize) {}

  uint32_t take();
  void release(uint32_t slot) noexcept;
  // The memory is valid until the next `take`.
  Memory memory();
  uint64_t size() const { return capacity_ * recordSize_; }

 private:
  void grow();

  Backend& backend_;
  uint64_t recordSize_;
  uint32_t capacity_ = 0;
  std::unique_ptr<Buffer> buffer_;
  std::vector<uint32_t> free_;
};

// These return kernel::kNoSlot for null.
uint32_t slotOf(const Key* key);
uint32_t slotOf(const StreamState* state);

class ComputeBackend : public Backend {
 public:
  bool supports(const Cipher& /*cipher*/, Direction /*direction*/) const override { return true; }
  bool pads() const override { return true; }
  std::unique_ptr<Key> importKey(KeyType type, ByteView secret) override;
  std::unique_ptr<Key> deriveKey(KeyType type, const Key& parent, ByteView salt, ByteView info) override;
  std::unique_ptr<StreamState> createStreamState() override;

  // This and keyMemory implement engine/key_agreement.h. The salt must be a whole number of words.
  std::unique_ptr<Key> deriveSalted(KeyType type, const Key& parent, const Key& salt, ByteView info) {
    return requestKey(type, &parent, {}, info, &salt);
  }
  Memory keyMemory(const Key& key);

 protected:
  // Runs key_setup.inc on the kernel::KeyRequest at the start of the staging, and waits for it.
  virtual void setUpKey() = 0;
  SlotTable& keys() { return keys_; }
  SlotTable& streamStates() { return streamStates_; }

 private:
  std::unique_ptr<Key> requestKey(KeyType type, const Key* parent, ByteView material, ByteView info,
                                  const Key* salt = nullptr);

  SlotTable keys_{*this, sizeof(kernel::KeyRecord)};
  SlotTable streamStates_{*this, kernel::kBlocksPerState * sizeof(kernel::uvec4)};
};

}  // namespace pxc
