#include "engine/compute_backend.h"

#include <algorithm>

#include "base/host_crypto.h"
#include "base/secret.h"

namespace pxc {
namespace {

template <typename Interface>
struct InSlot : Interface {
  explicit InSlot(SlotTable& from) : table(from), slot(from.take()) {}
  ~InSlot() override { table.release(slot); }
  SlotTable& table;
  uint32_t slot;
};

uint32_t expansionsFor(const Cipher* cipher) {
  if (cipher == nullptr || isChaCha(cipher->mode)) return 0;
  return kernel::kExpandAes | (cipher->mode == Mode::Gcm ? kernel::kExpandGhash : 0) |
         (cipher->invertsAes() ? kernel::kExpandInverse : 0) |
         (cipher->mode == Mode::Xts ? kernel::kExpandTweak : 0);
}

}  // namespace

uint32_t SlotTable::take() {
  if (free_.empty()) grow();
  const uint32_t slot = free_.back();
  free_.pop_back();
  return slot;
}

void SlotTable::release(uint32_t slot) noexcept {
  bestEffort([&] {
    backend_.zero(buffer_->memory() + slot * recordSize_, recordSize_);
    free_.push_back(slot);
  });
}

Memory SlotTable::memory() {
  if (!buffer_) grow();
  return buffer_->memory();
}

void SlotTable::grow() {
  const uint64_t maxSlots = std::min<uint64_t>(backend_.maxPieceSize() / recordSize_, kernel::kNoSlot);
  const auto capacity =
      static_cast<uint32_t>(std::min(maxSlots, std::max<uint64_t>(32, 2 * uint64_t{capacity_})));
  if (capacity == capacity_)
    fail(PXC_ERROR_LIMIT, "this device holds at most {} keys or streams at once", maxSlots);
  free_.reserve(capacity);  // so that nothing can fail once the buffer is replaced
  std::unique_ptr<Buffer> larger = backend_.allocate(capacity * recordSize_);
  if (buffer_) {
    backend_.copy(larger->memory(), buffer_->memory(), size());
    backend_.zero(buffer_->memory(), size());
  }
  buffer_ = std::move(larger);
  for (uint32_t slot = capacity; slot-- > capacity_;) free_.push_back(slot);
  capacity_ = capacity;
}

uint32_t slotOf(const Key* key) {
  return key != nullptr ? static_cast<const InSlot<Key>*>(key)->slot : kernel::kNoSlot;
}

uint32_t slotOf(const StreamState* state) {
  return state != nullptr ? static_cast<const InSlot<StreamState>*>(state)->slot : kernel::kNoSlot;
}

std::unique_ptr<Key> ComputeBackend::importKey(KeyType type, ByteView secret) {
  return requestKey(type, nullptr, secret, {});
}

std::unique_ptr<Key> ComputeBackend::deriveKey(KeyType type, const Key& parent, ByteView salt,
                                               ByteView info) {
  // HMAC hashes a key that is longer than a block. A salt is public, so the host may do that.
  if (salt.size() > sizeof(kernel::KeyRequest::material))
    return requestKey(type, &parent, sha256(salt), info);
  return requestKey(type, &parent, salt, info);
}

std::unique_ptr<StreamState> ComputeBackend::createStreamState() {
  return std::make_unique<InSlot<StreamState>>(streamStates_);
}

Memory ComputeBackend::keyMemory(const Key& key) {
  return keys_.memory() + (slotOf(&key) * sizeof(kernel::KeyRecord) + offsetof(kernel::KeyRecord, secret));
}

std::unique_ptr<Key> ComputeBackend::requestKey(KeyType type, const Key* parent, ByteView material,
                                                ByteView info, const Key* salt) {
  static_assert(sizeof(kernel::KeyRequest::material) == kMaxKeySize &&
                sizeof(kernel::KeyRequest::info) == kMaxInfoSize);
  auto key = std::make_unique<InSlot<Key>>(keys_);
  const MutableBytes staged = staging().host.first(sizeof(kernel::KeyRequest));
  auto* request = new (staged.data()) kernel::KeyRequest{};
  request->slot = key->slot;
  request->parent = slotOf(parent);
  request->salt = slotOf(salt);
  request->size = static_cast<uint32_t>(type.size);
  request->expansions = expansionsFor(type.cipher);
  request->infoSize = static_cast<uint32_t>(info.size());
  copySecret(request->material, material);
  copySecret(request->info, info);
  try {
    setUpKey();
  } catch (...) {
    wipe(staged);
    throw;
  }
  wipe(staged);
  return key;
}

}  // namespace pxc
