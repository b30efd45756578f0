#include "vault/engine/cuda/task.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>

namespace pxc::cuda::vault {
namespace {

constexpr uint32_t kWarpBits = 5;
// Every slot can have a job of this many RSA-2048 items on doubled lane groups, with no two warps on one
// scheduler.
constexpr size_t kMaxLowLatencyItems = 8;

uint32_t bitsFor(size_t count) { return static_cast<uint32_t>(std::bit_width(count - 1)); }

// The kernel refuses an item whose size is not this many chunks'.
uint32_t chunksOf(VaultOperation operation, const VaultItem& item) {
  using enum VaultOperation;
  if (operation == EcdsaSign || operation == Derive)
    return std::clamp(item.size / kChunkSize, 1U, kP384Chunks);
  if (operation != RsaSign && operation != RsaDecrypt && operation != RsaDecryptPkcs1) return 1;
  return std::clamp(item.size / (2 * kChunkSize), 2U, kMaxChunks);
}

uint32_t laneBitsFor(VaultOperation operation, uint32_t chunks, size_t items) {
  switch (operation) {
    case VaultOperation::AesCbcEncrypt:
      return 2;
    case VaultOperation::RsaSign:
    case VaultOperation::RsaDecrypt:
    case VaultOperation::RsaDecryptPkcs1:
      return bitsFor(groupLanesFor(chunks)) + (items <= kMaxLowLatencyItems ? 2 : 1);
    case VaultOperation::HmacSha256:
      return 0;
    case VaultOperation::Derive:
      return chunks == 1 ? 0 : 1;
    case VaultOperation::RewrapFileKey:
      return kFileKeyLaneBits;
    case VaultOperation::EcdsaSign:
    case VaultOperation::Ed25519Sign:
      // More lanes answer sooner, and fewer waste less. A job gets about 32 warps.
      return 2 * kWarpBits - std::clamp(bitsFor(items), kWarpBits, 2 * kWarpBits - 1);
    default:
      return kWarpBits;
  }
}

}  // namespace

uint64_t nonceHintFor(const Task& task, const VaultSlot& slot) {
  if (task.operation != VaultOperation::OpenPage) return 0;
  const uint32_t offset = slot.items[task.first].offset;
  if (offset > kSlotDataSize - sizeof(PageItem)) return 0;
  std::array<uint32_t, 3> nonce{};
  std::memcpy(nonce.data(), &slot.data[offset + offsetof(PageItem, label.seal.nonce)], sizeof nonce);
  return uint64_t{nonce[2]} << 32 | nonce[0];
}

void planTasks(VaultOperation operation, uint32_t slot, std::span<const VaultItem> items,
               std::vector<uint32_t>& tasks) {
  tasks.clear();
  for (uint32_t next = 0; next < items.size();) {
    const uint32_t chunks = chunksOf(operation, items[next]);
    Task task{operation, slot, next, 0, laneBitsFor(operation, chunks, items.size()), chunks};
    const uint32_t limit = 1U << (kWarpBits - task.laneBits);
    for (; task.count < limit && next < items.size() && chunksOf(operation, items[next]) == chunks; ++next)
      ++task.count;
    tasks.push_back(task.packed());
  }
}

}  // namespace pxc::cuda::vault
