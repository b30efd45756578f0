// The item that a lane works on. It is read once, and checked before anything is done with it.
#pragma once

#include "vault/engine/cuda/task.h"
#include "vault/engine/cuda/wrapping.cuh"

namespace pxc::cuda::vault {

// A lane with no item, or a bad one, goes through the same steps as its warp on harmless values, and writes
// nothing.
class Item {
 public:
  struct Fetched {
    VaultItem* record;  // null if the lane has none
    uvec4 fields;
  };

  // The fetch takes a round trip across the bus, which other work can overlap.
  static PXC_DEVICE_FN Fetched fetch(const Task& task, VaultSlot* slots) {
    const uint number = laneId() >> task.laneBits;
    const bool isPresent = number < task.count && task.first + number < kSlotItems;
    VaultItem* record = isPresent ? &slots[task.slot].items[task.first + number] : nullptr;
    return {record, isPresent ? load(record) : uvec4(~0U)};
  }

  PXC_DEVICE_FN Item(const Task& task, const Fetched& fetched, VaultSlot* slots, WrappedKey* keys)
      : lanes_(1U << task.laneBits), record_(fetched.record) {
    const uvec4 fields = fetched.fields;
    const uint index = fields.x;
    const uint offset = fields.y;
    size_ = fields.z;
    require(
        index < kKeyIndices && offset % 16 == 0 && offset <= kSlotDataSize && size_ <= kSlotDataSize - offset,
        ItemStatus::Malformed);
    key_ = &keys[isGood() ? index : 0];
    data_ = &slots[task.slot].data[isGood() ? offset : 0];
  }

  PXC_DEVICE_FN bool isGood() const { return status_ == ItemStatus::Done; }
  PXC_DEVICE_FN uint lanes() const { return lanes_; }
  PXC_DEVICE_FN uint rank() const { return laneId() & (lanes_ - 1); }
  PXC_DEVICE_FN uint size() const { return size_; }
  // The data and the key may be accessed only while the item is good.
  PXC_DEVICE_FN uint8_t* data() const { return data_; }
  PXC_DEVICE_FN WrappedKey& key() const { return *key_; }

  // Only the first failure is recorded.
  PXC_DEVICE_FN void require(bool condition, ItemStatus otherwise) {
    if (isGood() && !condition) status_ = otherwise;
  }

  PXC_DEVICE_FN bool holdsInAllLanes(bool condition) const {
    return (ballot(!condition) >> (laneId() - rank()) & ~0U >> (32 - lanes_)) == 0;
  }

  // Checks the key's kind, use and tag. A key that fails has a size of zero.
  PXC_DEVICE_FN KeyShape admitKey(const Secrets& secrets, KeyKind kind, uint use) {
    KeyShape shape = KeyShape::of(*key_);
    require(shape.kind == kind && (shape.uses & use) != 0, ItemStatus::WrongKey);
    require(shape.size <= kMaxMaterial, ItemStatus::Forged);
    require(isAuthentic(secrets, *key_, isGood() ? shape.size : 0), ItemStatus::Forged);
    if (!isGood()) shape.size = 0;
    keySize_ = shape.size;
    return shape;
  }

  // These three are of the key that has been admitted. The second gives its first 64 bytes.
  PXC_DEVICE_FN uint keySize() const { return keySize_; }
  PXC_DEVICE_FN MaterialBlock material(const Secrets& secrets) const {
    return unwrapped(secrets, *key_, 0, keySize_);
  }
  template <int N>
  PXC_DEVICE_FN WordArray<N> scalar(const Secrets& secrets) const {
    const MaterialBlock bytes = material(secrets);
    return reversedBytes(leadingWords<N>(bytes.first, bytes.second));
  }

  PXC_DEVICE_FN void report() const {
    if (record_ != nullptr && rank() == 0) record_->status = status_;
  }

 private:
  uint lanes_;
  VaultItem* record_;
  WrappedKey* key_;
  uint8_t* data_;
  uint size_;
  uint keySize_ = 0;
  ItemStatus status_ = ItemStatus::Done;
};

}  // namespace pxc::cuda::vault
