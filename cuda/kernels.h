// The kernels' launchers. Each queues its work on the stream, and returns the launch's status.
#pragma once

#include <cuda_runtime_api.h>

#include "core/kernel/dialect.h"

namespace pxc::cuda {

// Device addresses, under the names that core/kernel/gcm.inc uses.
struct Records {
  const kernel::KeyRecord* keys;
  const kernel::MessageRecord* messages;
  const kernel::uvec4* ivBlocks;
  kernel::uvec4* carries;
  kernel::uvec4* outcomes;
};

struct Launch {
  Records records;
  uint32_t rounds;
  bool gcm;
  uint32_t multiprocessors;
  cudaStream_t stream;
};

cudaError_t launchKeySetup(kernel::KeyRecord* keys, const kernel::KeyRequest* request, cudaStream_t stream);

// Any tasks, each for one warp. A multiprocessor runs this many at once.
constexpr uint32_t kTaskWarps = 16;
cudaError_t launchTasks(const Launch& launch, const kernel::Task* tasks, uint32_t count);
cudaError_t launchOutcomes(const Launch& launch, uint32_t messageCount);

// One aligned task that has an output, for the whole device. Its size is a multiple of the unit.
constexpr uint64_t kBulkUnit = 32768;
size_t bulkSharedMemory(bool gcm);
cudaError_t launchBulk(const Launch& launch, const kernel::Task& task);

}  // namespace pxc::cuda
