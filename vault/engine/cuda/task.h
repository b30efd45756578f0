// A warp's share of a job: some neighbouring items of one slot.
#pragma once

#include <span>
#include <vector>

#include "engine/kernels/dialect.h"
#include "vault/protocol/job.h"

namespace pxc::cuda::vault {

constexpr uint32_t kSlots = 128;
constexpr uint32_t kP384Chunks = 2 * kP384Size / kChunkSize;
constexpr uint32_t kFileKeyLaneBits = 2;

// The lanes that share one of an RSA key's primes.
PXC_FN uint32_t groupLanesFor(uint32_t chunks) { return chunks <= 2 ? 2 : chunks <= 4 ? 4 : 8; }

struct Task {
  VaultOperation operation;
  uint32_t slot;
  uint32_t first;
  uint32_t count;
  uint32_t laneBits;  // each item has 2 to this power of lanes
  uint32_t chunks;    // the chunks of an RSA prime, or of a curve's item; otherwise 1

  // A task fits in one word, so that one store posts it. No word can name a slot or an item that does not
  // exist. One field has the items that fit in a warp as its highest bit, and the count below that.
  PXC_FN uint32_t packed() const {
    return static_cast<uint32_t>(operation) | slot << 5 | first << 12 | ((32 >> laneBits) + count - 1) << 22 |
           (chunks - 1) << 28;
  }
  static PXC_FN Task unpacked(uint32_t word) {
    static_assert(kSlots == 1 << 7 && kSlotItems == 1 << 10 && kMaxChunks == 1 << 3);
    const uint32_t items = word >> 22 & 63;
    uint32_t laneBits = 0;
    PXC_UNROLL
    for (uint32_t room = 32; room > 1; room /= 2) laneBits += items < room ? 1 : 0;
    return {static_cast<VaultOperation>(word & 31), word >> 5 & 127, word >> 12 & 1023,
            (items & ((32 >> laneBits) - 1)) + 1,   laneBits,        (word >> 28 & 7) + 1};
  }
};

// For a task that opens a page, the first and last words of its nonce; otherwise 0. With them its warp can
// make the keystream while the page crosses the bus. A wrong hint only costs time.
uint64_t nonceHintFor(const Task& task, const VaultSlot& slot);

// Replaces the tasks with those of this job, packed.
void planTasks(VaultOperation operation, uint32_t slot, std::span<const VaultItem> items,
               std::vector<uint32_t>& tasks);

}  // namespace pxc::cuda::vault
