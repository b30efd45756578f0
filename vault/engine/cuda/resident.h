// What the host and the resident kernel share.
#pragma once

#include <cuda_runtime_api.h>

#include "vault/engine/cuda/tables.h"
#include "vault/engine/cuda/task.h"

namespace pxc::cuda::vault {

constexpr uint32_t kWarpsPerBlock = 8;
constexpr uint32_t kMaxBlocks = 1024;
// Tickets count the tasks, and wrap. A ticket's place in each ring is its remainder by this.
constexpr uint32_t kRingSize = kSlots * kSlotItems;

struct alignas(16) Posting {
  uint64_t task;  // below the ticket plus 1
  uint64_t nonceHint;
};

// Page-locked. Each word has one writer.
struct HostRings {
  VaultSlot slots[kSlots];
  Posting posted[kRingSize];
  uint32_t finished[kRingSize];  // the ticket plus 1
  uint32_t secrets[32];          // as Secrets takes them, until every block has started
  uint32_t started[kMaxBlocks];
  uint32_t heartbeat;
  uint32_t isWatchdogHeld;
  uint32_t stopping;
};

struct DeviceState {
  VaultTables tables;
  WrappedKey keys[kKeyIndices];
  Posting posted[kRingSize];
  uint32_t ticketsDrawn[32];
  uint32_t stopping;
  alignas(16) uint32_t zeros[256];
};

cudaError_t describeResident(cudaFuncAttributes& attributes);
cudaError_t launchResident(HostRings* host, DeviceState* device, uint32_t blocks,
                           uint64_t patienceNanoseconds, cudaStream_t stream);

}  // namespace pxc::cuda::vault
