// AES-CTR and AES-GCM for batches, short messages and ragged ends: any key, size and alignment in each task.
//
// Layout: a warp takes a task. Its aligned part is seen as rows of 256 blocks, and each lane goes down one
// column after another. A column's counters end in the same byte, so two rounds are shared as in aes_bulk.cu.
// In the rest of the task, lanes take every 32nd block.
// Bound: for a block of AES-128, 132 lookups and shuffles in rows, and 160 otherwise; for GCM, also its way
// of hashing. Timing: see lane_aes.cuh and ghash.cuh. Branches depend only on sizes and addresses.
#include <algorithm>

#include "cuda/ghash.cuh"
#include "cuda/ragged_block.cuh"

namespace pxc::cuda {
namespace {

// Two tables fit in the 64 KiB that every supported GPU has.
using Aes = LaneAes<2>;
constexpr uint kThreads = tuning::kTaskWarps * kLanes;
constexpr uint kOutcomeThreads = 256;
constexpr uint kPowerOfLanes = 16 + kLanes / 16;
constexpr uint kRowBlocks = 256;
constexpr uint kPowerOfRow = 32 + kRowBlocks / 256;
constexpr uint kRowsAtOnce = tuning::kBlocksAtOnce;
// A lane holds the part for one group of 256 counters, and rows touch one more group than they fill.
constexpr uint kMaxRows = (kLanes - 1) / kRowsAtOnce * kRowsAtOnce;

template <int Rounds, typename Ghash>
class WarpTask {
 public:
  PXC_DEVICE_FN WarpTask(Messages& records, const Aes& aes, uint8_t* hashTables, const Task& task)
      : records_(records),
        aes_(aes),
        hashTables_(hashTables),
        task_(task),
        key_(records.keys[records.messages[task.message].key]),
        counter_(records.counterOf<kGcm>(task.message)),
        roundKeys_(key_),
        blocks_((task.skip + task.size + 15) / 16) {}

  PXC_DEVICE_FN void run() {
    const bool aligned = (task_.inputLow | task_.outputLow | task_.skip) % 16 == 0;
    const uint wholeBlocks = aligned ? task_.size / 16 : 0;
    uint rows = hashesOnly() ? 0 : wholeBlocks / (kRowsAtOnce * kRowBlocks) * kRowsAtOnce;
    uint done = 0;
    PXC_ROLLED
    while (rows > 0) {
      const uint count = min(rows, kMaxRows);
      runRows(done, count);
      done += count * kRowBlocks;
      rows -= count;
    }
    if (done < blocks_) runRest(done, wholeBlocks);
  }

 private:
  static constexpr bool kGcm = !std::is_same_v<Ghash, NoGhash>;

  PXC_DEVICE_FN bool hashesOnly() const { return kGcm && (task_.flags & kHashOnly) != 0; }

  PXC_DEVICE_FN uvec4 firstTwoRounds(uint low) const {
    return aes_.firstTwoRounds(counter_.withLow(low), roundKeys_);
  }

  PXC_DEVICE_FN void runRows(uint first, uint rows) {
    const uint lane = threadIdx.x % kLanes;
    const uint firstCounter = counter_.low() + task_.firstBlock + first;
    const uvec4 groupPart = firstTwoRounds((firstCounter / 256 + lane) * 256) ^ firstTwoRounds(0);
    const uvec4 hashedKeystream((task_.flags & kHashOutput) != 0 ? ~0U : 0U);
    Ghash ghash(hashTables_, key_.powers[kPowerOfRow]);
    uvec4 hash(0);

    PXC_ROLLED
    for (uint strip = 0; strip < kRowBlocks; strip += kLanes) {
      const uint column = strip + lane;
      const uvec4* input = globalAddress<const uvec4>(task_.inputHigh, task_.inputLow) + first + column;
      uvec4* output = globalAddress<uvec4>(task_.outputHigh, task_.outputLow) + first + column;
      const uvec4 ownPart = firstTwoRounds((firstCounter + column) % 256);
      uint group = (firstCounter % 256 + column) / 256;
      PXC_ROLLED
      for (uint left = rows; left > 0; left -= kRowsAtOnce) {
        uvec4 text[kRowsAtOnce];
        uvec4 keystream[kRowsAtOnce];
        PXC_UNROLL
        for (uint i = 0; i < kRowsAtOnce; ++i) text[i] = input[i * kRowBlocks];
        PXC_UNROLL
        for (uint i = 0; i < kRowsAtOnce; ++i)
          keystream[i] = aes_.laterRounds(ownPart ^ fromLane(groupPart, group + i), roundKeys_);
        PXC_UNROLL
        for (uint i = 0; i < kRowsAtOnce; ++i) {
          output[i * kRowBlocks] = text[i] ^ keystream[i];
          ghash.add(text[i] ^ (keystream[i] & hashedKeystream));
        }
        input += kRowsAtOnce * kRowBlocks;
        output += kRowsAtOnce * kRowBlocks;
        group += kRowsAtOnce;
      }
      if constexpr (kGcm) {
        hash = fieldProduct(hash, key_.powers[kPowerOfLanes]) ^ ghash.hash();
        ghash.restart();
      }
    }
    if constexpr (kGcm) {
      const uint end = first + rows * kRowBlocks;
      records_.addToHash(task_.message, hash, task_.blocksAfter + (blocks_ - end) + (kLanes - 1 - lane));
    }
  }

  PXC_DEVICE_FN void runRest(uint first, uint wholeBlocks) {
    const auto* input = globalAddress<const uint8_t>(task_.inputHigh, task_.inputLow);
    auto* output = globalAddress<uint8_t>(task_.outputHigh, task_.outputLow);
    Ghash ghash(hashTables_, key_.powers[kPowerOfLanes]);
    uint index = first + threadIdx.x % kLanes;
    PXC_ROLLED
    for (; index < blocks_; index += kLanes) {
      const bool whole = index < wholeBlocks;
      const RaggedBlock ragged{static_cast<int>(16 * index - task_.skip), task_.size};
      uvec4 block = whole ? reinterpret_cast<const uvec4*>(input)[index] : ragged.load(input);
      if (!hashesOnly()) {
        uvec4 result =
            block ^ aes_.encrypt(counter_.withLow(counter_.low() + task_.firstBlock + index), roundKeys_);
        if (whole) {
          reinterpret_cast<uvec4*>(output)[index] = result;
        } else {
          ragged.store(output, result);
          result = result & ragged.mask();
        }
        if ((task_.flags & kHashOutput) != 0) block = result;
      }
      ghash.add(block);
    }
    if constexpr (kGcm)
      records_.addToHash(task_.message, ghash.hash(), task_.blocksAfter + (blocks_ - 1 - (index - kLanes)));
  }

  Messages& records_;
  const Aes& aes_;
  uint8_t* hashTables_;
  const Task task_;
  const KeyRecord& key_;
  const Counter counter_;
  const RoundKeys<Rounds> roundKeys_;
  const uint blocks_;
};

template <int Rounds, typename Ghash>
__global__ __launch_bounds__(kThreads, 1) void runTasks(Messages records, const Task* tasks, uint count) {
  extern __shared__ __align__(128) uint8_t shared[];
  const Aes aes(shared);
  __syncthreads();
  for (uint i = firstTaskOfWarp(warpInBlock()); i < count; i += warpsInGrid()) {
    WarpTask<Rounds, Ghash>(records, aes, shared + Aes::kSharedSize, tasks[i]).run();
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
  records.results[message] = records.gcmOutcome(message, records.outcomes[message], encryptedCounter);
  records.outcomes[message] = uvec4(0);
}

template <typename Ghash>
constexpr size_t kSharedSizeWith = Aes::kSharedSize + tuning::kTaskWarps* Ghash::kSharedSize;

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
  if constexpr (!kCompilerHasCarryless) {
    if (kSharedSizeWith<WarpGhash> <= launch.gpu.sharedMemory)
      return launchWith<WarpGhash>(launch, tasks, count);
  }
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
