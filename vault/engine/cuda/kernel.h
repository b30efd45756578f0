// What the host and the kernel share.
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
  uint32_t restingSecrets[32];  // zeros, unless the kernel runs on demand
  alignas(16) uint32_t zeros[256];
};

cudaError_t describeKernel(cudaFuncAttributes& attributes);
cudaError_t launchResident(HostRings* host, DeviceState* device, uint32_t blocks,
                           uint64_t watchdogNanoseconds, cudaStream_t stream);

// Copies the host's secrets to the device's resting ones. The driver's own copy might leave them in its
// buffers.
cudaError_t launchSecretsCopy(const HostRings* host, DeviceState* device, cudaStream_t stream);
// Serves tasks that have been posted, and ends. Under one seed, each launch must have another number.
cudaError_t launchOnDemand(HostRings* host, DeviceState* device, uint32_t firstTicket, uint32_t tasks,
                           uint64_t number, cudaStream_t stream);

}  // namespace pxc::cuda::vault
