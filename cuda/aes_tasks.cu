// AES-CTR and AES-GCM for batches, short messages and ragged ends: any key, size and alignment in each task.
//
// Layout: a warp takes a task, and its lanes take every 32nd block. Each lane hashes its own blocks with the
// 32nd power of the hash key.
// Bound: 16 lookups a round for CTR; for GCM, also its way of hashing.
// Timing: see lane_aes.cuh and ghash.cuh. Branches depend only on sizes and addresses.
#include <algorithm>

#include "cuda/ghash.cuh"
#include "cuda/ragged_block.cuh"

namespace pxc::cuda {
namespace {

// Two tables fit in the 64 KiB that every supported GPU has.
using Aes = LaneAes<2>;
constexpr uint kThreads = kTaskWarps * kLanes;
constexpr uint kOutcomeThreads = 256;
constexpr uint kPowerOfLanes = 16 + kLanes / 16;

template <int Rounds, typename Ghash>
PXC_DEVICE_FN void runTask(Messages& records, const Aes& aes, uint8_t* hashTables, const Task task) {
  constexpr bool kGcm = !std::is_same_v<Ghash, NoGhash>;
  const KeyRecord& key = records.keys[records.messages[task.message].key];
  const Counter counter = records.counterOf<kGcm>(task.message);
  Ghash ghash(hashTables, key.powers[kPowerOfLanes]);
  const RoundKeys<Rounds> roundKeys(key);

  const auto* input = globalAddress<const uint8_t>(task.inputHigh, task.inputLow);
  auto* output = globalAddress<uint8_t>(task.outputHigh, task.outputLow);
  const uint blocks = (task.skip + task.size + 15) / 16;
  const bool aligned = (task.inputLow | task.outputLow | task.skip) % 16 == 0;
  const uint wholeBlocks = aligned ? task.size / 16 : 0;

  uint index = threadIdx.x % kLanes;
  PXC_ROLLED
  for (; index < blocks; index += kLanes) {
    const bool whole = index < wholeBlocks;
    const RaggedBlock ragged{static_cast<int>(16 * index - task.skip), task.size};
    uvec4 block = whole ? reinterpret_cast<const uvec4*>(input)[index] : ragged.load(input);
    if (!kGcm || (task.flags & kHashOnly) == 0) {
      uvec4 result = block ^ aes.encrypt(counter.withLow(counter.low() + task.firstBlock + index), roundKeys);
      if (whole) {
        reinterpret_cast<uvec4*>(output)[index] = result;
      } else {
        ragged.store(output, result);
        result = result & ragged.mask();
      }
      if ((task.flags & kHashOutput) != 0) block = result;
    }
    ghash.add(block);
  }
  if constexpr (kGcm)
    records.addToHash(task.message, ghash.hash(), task.blocksAfter + (blocks - 1 - (index - kLanes)));
}

template <int Rounds, typename Ghash>
__global__ __launch_bounds__(kThreads, 1) void runTasks(Messages records, const Task* tasks, uint count) {
  extern __shared__ __align__(128) uint8_t shared[];
  const Aes aes(shared);
  __syncthreads();
  for (uint i = firstTaskOfWarp(); i < count; i += warpsInGrid()) {
    runTask<Rounds, Ghash>(records, aes, shared + Aes::kSharedSize, tasks[i]);
  }
}

template <int Rounds>
__global__ __launch_bounds__(kOutcomeThreads) void makeOutcomes(Messages records, uint count) {
  extern __shared__ __align__(128) uint8_t shared[];
  const Aes aes(shared);
  __syncthreads();
  const uint message = blockIdx.x * kOutcomeThreads + threadIdx.x;
  if (message >= count) return;
  const RoundKeys<Rounds> roundKeys(records.keys[records.messages[message].key]);
  const uvec4 encryptedCounter = aes.encrypt(records.gcmCounter(message), roundKeys);
  records.outcomes[message] = records.gcmOutcome(message, records.outcomes[message], encryptedCounter);
}

template <typename Ghash>
constexpr size_t kSharedSizeWith = Aes::kSharedSize + kTaskWarps* Ghash::kSharedSize;

template <typename Ghash>
cudaError_t launchWith(const Launch& launch, const Task* tasks, uint32_t count) {
  const Shape shape{std::min(count, launch.gpu.multiprocessors), kThreads, kSharedSizeWith<Ghash>};
  return withRounds(launch.rounds, [&](auto rounds) {
    return start(runTasks<rounds.value, Ghash>, launch, shape, tasks, count);
  });
}

}  // namespace

cudaError_t launchCounterTasks(const Launch& launch, const Task* tasks, uint32_t count) {
  if (launch.mode != Mode::Gcm) return launchWith<NoGhash>(launch, tasks, count);
  if (!kCompilerHasCarryless && kSharedSizeWith<WarpGhash> <= launch.gpu.sharedMemory)
    return launchWith<WarpGhash>(launch, tasks, count);
  return launchWith<MultipliedGhash>(launch, tasks, count);
}

cudaError_t launchGcmOutcomes(const Launch& launch, uint32_t messageCount) {
  const Shape shape{(messageCount + kOutcomeThreads - 1) / kOutcomeThreads, kOutcomeThreads, Aes::kSharedSize,
                    true};
  return withRounds(launch.rounds, [&](auto rounds) {
    return start(makeOutcomes<rounds.value>, launch, shape, messageCount);
  });
}

}  // namespace pxc::cuda
