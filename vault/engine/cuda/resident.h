// What the host and the resident kernel share.
#pragma once

#include <cuda_runtime_api.h>

#include "vault/engine/cuda/tables.h"
#include "vault/engine/cuda/task.h"

namespace pxc::cuda::vault {

constexpr uint32_t kWarpsPerBlock = 8;
constexpr uint32_t kMaxBlocks = 1024;
// Tickets number the tasks, and wrap. A ticket's index in each ring is its remainder modulo this size.
constexpr uint32_t kRingSize = kSlots * kSlotItems;

struct alignas(16) PostedTask {
  uint64_t task;  // the packed task, with the ticket plus 1 in the high word
  uint64_t nonceHint;
};

// This is in page-locked host memory. Each word has one writer.
struct HostRings {
  VaultSlot slots[kSlots];
  PostedTask posted[kRingSize];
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
  PostedTask posted[kRingSize];
  uint32_t ticketsDrawn[32];
  uint32_t stopping;
  alignas(16) uint32_t zeros[256];
};

cudaError_t describeResident(cudaFuncAttributes& attributes);
cudaError_t launchResident(HostRings* host, DeviceState* device, uint32_t blocks,
                           uint64_t watchdogNanoseconds, cudaStream_t stream);

}  // namespace pxc::cuda::vault
