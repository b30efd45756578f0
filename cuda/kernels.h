// The kernels' launchers. Each queues its work on the stream, and returns the launch's status.
#pragma once

#include <cuda_runtime_api.h>

#include "cuda/tuning.h"
#include "cuda/variants.h"
#include "engine/cipher.h"
#include "engine/kernels/dialect.h"

namespace pxc::cuda {

// Device addresses, under the names that engine/kernels uses.
struct Records {
  const kernel::KeyRecord* keys;
  const kernel::MessageRecord* messages;
  kernel::uvec4* workBlocks;
  kernel::uvec4* streamStates;
  kernel::uvec4* outcomes;
  kernel::uvec4* results;  // in host memory, for the outcomes of the modes with a tag
};

// A GPU, and the way that an engine uses it.
struct GpuConfig {
  int ordinal;
  uint32_t multiprocessors;
  size_t sharedMemory;
  const ScatterForm* scatter;  // null for lane tables
};

struct Launch {
  Records records;
  Mode mode;
  bool decrypting;
  uint32_t rounds;
  uint32_t sectorSize;
  GpuConfig gpu;
  cudaStream_t stream;
};

// Whether this build's GHASH uses the carry-less multiply on an architecture, such as 90 for sm_90.
bool hasCarrylessMultiply(int architecture);

cudaError_t launchKeySetup(kernel::KeyRecord* keys, const kernel::KeyRequest* request, cudaStream_t stream);
cudaError_t launchX25519(kernel::KeyRecord* keys, const kernel::CurveRequest& request, uint32_t* isNonzero,
                         cudaStream_t stream);
cudaError_t launchHmac(kernel::KeyRecord* keys, const kernel::MacRequest& request, cudaStream_t stream);

// A ChunkRun, as its kernel takes it.
struct ChunkTask {
  static constexpr uint32_t kChunkSize = 65536;
  static constexpr uint32_t kMaxRanges = 64;
  struct Range {
    uint64_t offset;
    uint64_t rowSize;
    uint64_t rowStride;
    uint64_t end;
    uint8_t* memory;
  };

  const kernel::KeyRecord* keys;
  uint32_t key;
  uint32_t size;
  uint64_t firstChunk;
  bool endsFile;
  uint8_t* sealed;
  uint8_t* failures;  // a byte for each chunk, which a wrong tag sets
  uint32_t* verdict;  // may be null
  uint32_t rangeCount;
  Range ranges[kMaxRanges];  // NOLINT(*-avoid-c-arrays): std::array's members are not device functions
};

cudaError_t launchChunks(const ChunkTask& task, uint32_t chunkCount, bool opening, cudaStream_t stream);

// These take any tasks, each for one warp.
cudaError_t launchCounterTasks(const Launch& launch, const kernel::Task* tasks, uint32_t count);
cudaError_t launchBlockTasks(const Launch& launch, const kernel::Task* tasks, uint32_t count);
cudaError_t launchScatterTasks(const Launch& launch, const kernel::Task* tasks, uint32_t count);
cudaError_t launchChaChaTasks(const Launch& launch, const kernel::Task* tasks, uint32_t count);
// Launches one wave of CBC encryption, with one thread for each task.
cudaError_t launchSerialTasks(const Launch& launch, const kernel::Task* tasks, uint32_t count);

// These take one aligned task that has an output, for the whole device. Its size is a multiple of the unit.
constexpr uint64_t kBulkUnit = 32768;
size_t bulkSharedMemory(bool gcm);
cudaError_t launchCounterBulk(const Launch& launch, const kernel::Task& task);
cudaError_t launchEcbBulk(const Launch& launch, const kernel::Task* onDevice);
cudaError_t launchChaChaBulk(const Launch& launch, const kernel::Task* onDevice);

// These launch at high priority, so that one chunk of a batch need not wait for other chunks' ciphers to
// finish.
cudaError_t launchGcmOutcomes(const Launch& launch, uint32_t messageCount);
cudaError_t launchPolyOutcomes(const Launch& launch, uint32_t messageCount);

}  // namespace pxc::cuda
