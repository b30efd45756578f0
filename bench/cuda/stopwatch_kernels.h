// The launchers behind stopwatch.h. Each queues its work on the default stream, and returns the launch's
// status: cudaErrorNotSupported if the GPU has no room for the tables.
#pragma once

#include <cuda_runtime_api.h>

#include "bench/cuda/stopwatch.h"
#include "cuda/kernels.h"
#include "engine/kernels/dialect.h"

namespace pxc::cuda {

// All the pointers are device addresses.
struct Trials {
  const kernel::KeyRecord* key;  // for GHASH, its first power is the factor
  const kernel::uvec4* input;
  kernel::uvec4* output;
  uint32_t* cycles;
  GuessSums* guesses;
  uint32_t* spareSink;  // a word for each lane, if shared memory has no room for them
  uint32_t count;
  uint32_t zero;  // a zero that the compiler cannot see
};

enum class AesProbe { Encryption, LastRound, Guesses };

cudaError_t launchAesProbe(AesProbe probe, const TimedAes& aes, const Trials& trials, const GpuConfig& gpu);
cudaError_t launchGhashProbe(GhashKind kind, const Trials& trials, const GpuConfig& gpu);

}  // namespace pxc::cuda
