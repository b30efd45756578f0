// AES-CTR and AES-GCM for one long, aligned message.
//
// Layout: each block takes an equal run of the message, and its threads take every kThreads-th AES block.
// That stride is a multiple of 256, so a thread's counters all end in the same byte. After two rounds the
// state is the XOR of a part that depends on that byte and a part that depends on the three before it. A
// thread keeps the first, and the block computes the second once for every 256 counters.
// Bound: 128 lookups for a block of AES-128, and 64 clocks more where GHASH uses tables; see
// docs/performance.md. Timing: see lane_aes.cuh and lane_ghash.cuh. The shared parts are read at public
// addresses.
#include "cuda/ghash.cuh"

namespace pxc::cuda {
namespace {

using Aes = LaneAes<4>;
constexpr uint kThreads = tuning::kBulkThreads;
constexpr uint kPowerOfThreads = 32 + kThreads / 256;

// Every GPU that has enough shared memory for this kernel has the carry-less multiply.
template <bool Gcm>
using Ghash =
    std::conditional_t<Gcm, std::conditional_t<kCompilerHasCarryless, MultipliedGhash, LaneGhash>, NoGhash>;

// A chunk that starts anywhere touches one more group of 256 counters than it fills.
constexpr uint kChunk = 256 * 256;
constexpr uint kGroups = kChunk / 256 + 1;
constexpr uint kGroupsOffset = Aes::kSharedSize;
constexpr uint kGhashOffset = kGroupsOffset + (kGroups * sizeof(uvec4) + 127) / 128 * 128;
static_assert(kGroups <= kThreads);

template <int Rounds, bool Gcm>
__global__ __launch_bounds__(kThreads, 1) void runBulk(Messages records, Task task) {
  constexpr uint kBlocksAtOnce =
      std::is_same_v<Ghash<Gcm>, LaneGhash> ? tuning::kBlocksAtOnceWithTables : tuning::kBlocksAtOnce;
  constexpr uint kStep = kThreads * kBlocksAtOnce;
  static_assert(kBulkUnit % (kStep * sizeof(uvec4)) == 0);
  extern __shared__ __align__(128) uint8_t shared[];
  const KeyRecord& key = records.keys[records.messages[task.message].key];
  const Aes aes(shared);
  uvec4* groupParts = reinterpret_cast<uvec4*>(shared + kGroupsOffset);
  Ghash<Gcm> ghash(shared + kGhashOffset, key.powers[kPowerOfThreads]);
  const Counter counter = records.counterOf<Gcm>(task.message);
  const RoundKeys<Rounds> roundKeys(key);
  __syncthreads();

  const uint blocks = task.size / sizeof(uvec4);
  const uint begin = uint64_t{blocks / kStep} * blockIdx.x / gridDim.x * kStep;
  const uint end = uint64_t{blocks / kStep} * (blockIdx.x + 1) / gridDim.x * kStep;
  const uvec4* input = globalAddress<const uvec4>(task.inputHigh, task.inputLow) + begin + threadIdx.x;
  uvec4* output = globalAddress<uvec4>(task.outputHigh, task.outputLow) + begin + threadIdx.x;

  const uint firstCounter = counter.low() + task.firstBlock;
  const uint intoGroups = firstCounter % 256 + threadIdx.x;
  const uvec4 ownPart = aes.firstTwoRounds(counter.withLow(intoGroups % 256), roundKeys) ^
                        aes.firstTwoRounds(counter.withLow(0), roundKeys);
  const uvec4 hashedKeystream((task.flags & kHashOutput) != 0 ? ~0U : 0U);

  for (uint chunk = begin; chunk < end; chunk += kChunk) {
    __syncthreads();
    if (threadIdx.x < kGroups) {
      const uint group = (firstCounter + chunk) / 256 + threadIdx.x;
      groupParts[threadIdx.x] = aes.firstTwoRounds(counter.withLow(group * 256), roundKeys);
    }
    __syncthreads();

    const uvec4* groupPart = groupParts + intoGroups / 256;
    PXC_ROLLED
    for (uint steps = min(kChunk, end - chunk) / kStep; steps > 0; --steps) {
      uvec4 text[kBlocksAtOnce];
      uvec4 keystream[kBlocksAtOnce];
      PXC_UNROLL
      for (uint i = 0; i < kBlocksAtOnce; ++i) text[i] = input[i * kThreads];
      PXC_UNROLL
      for (uint i = 0; i < kBlocksAtOnce; ++i)
        keystream[i] = aes.laterRounds(ownPart ^ groupPart[i * kThreads / 256], roundKeys);
      PXC_UNROLL
      for (uint i = 0; i < kBlocksAtOnce; ++i) {
        output[i * kThreads] = text[i] ^ keystream[i];
        ghash.add(text[i] ^ (keystream[i] & hashedKeystream));
      }
      input += kStep;
      output += kStep;
      groupPart += kStep / 256;
    }
  }
  if constexpr (Gcm) {
    records.addToHash(task.message, ghash.hash(),
                      task.blocksAfter + (blocks - end) + (kThreads - 1 - threadIdx.x));
  }
}

}  // namespace

size_t bulkSharedMemory(bool gcm) { return kGhashOffset + (gcm ? Ghash<true>::kSharedSize : 0); }

bool hasCarrylessMultiply(int architecture) {
  // A GPU runs machine code of its own major version, or else the PTX of the oldest architecture.
  constexpr int kCompiled[] = {__CUDA_ARCH_LIST__};
  int chosen = kCompiled[0];
  for (const int compiled : kCompiled) {
    if (compiled / 100 == architecture / 10 && compiled / 10 <= architecture) chosen = compiled;
  }
  return kCompilerHasCarryless && chosen >= 800;
}

cudaError_t launchCounterBulk(const Launch& launch, const Task& task) {
  const bool gcm = launch.mode == Mode::Gcm;
  const Shape shape{launch.gpu.multiprocessors, kThreads, bulkSharedMemory(gcm)};
  return withRounds(launch.rounds, [&](auto rounds) {
    return start(gcm ? runBulk<rounds.value, true> : runBulk<rounds.value, false>, launch, shape, task);
  });
}

}  // namespace pxc::cuda
