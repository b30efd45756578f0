// AES-ECB and AES-XTS in both directions, and CBC decryption: any key, size and alignment in each task.
//
// Layout: a warp takes a task, or in XTS each of its sectors in turn, in rows of 32 blocks. A mode only gives
// the masks that are XORed into a row before and after the cipher. Bound: 16 lookups a round. Timing: see
// lane_aes.cuh and tweak_aes.cuh. Branches depend only on sizes and addresses.
#include <algorithm>

#include "cuda/ragged_block.cuh"
#include "cuda/tweak_aes.cuh"

namespace pxc::cuda {
namespace {

constexpr uint kThreads = tuning::kTaskWarps * kLanes;
constexpr uint kChainThreads = 256;

// Data-centre GPUs have enough shared memory for four tables.
__host__ __device__ constexpr int tablesFor(int architecture) {
  return architecture == 80 || (architecture >= 90 && architecture < 110) ? 4 : 2;
}
#ifdef __CUDA_ARCH__
constexpr int kTableCount = tablesFor(__CUDA_ARCH__ / 10);
#else
constexpr int kTableCount = 2;
#endif

struct Masks {
  uvec4 before;
  uvec4 after;
};

// A whole warp calls `next` for each row.
struct NoMasks {
  // AES-128 on an H100, in GB/s for 2, 3 and 4: 740, 729, 742.
  static constexpr int kRowsAtOnce = 4;
  PXC_DEVICE_FN Masks next(uvec4 /*text*/) { return {uvec4(0), uvec4(0)}; }
};

struct ChainMasks {
  static constexpr int kRowsAtOnce = 2;
  uvec4 rowBefore;

  PXC_DEVICE_FN Masks next(uvec4 text) {
    const uvec4 offered = threadIdx.x % kLanes == kLanes - 1 ? rowBefore : text;
    rowBefore = text;
    return {uvec4(0), fromLane(offered, threadIdx.x - 1)};
  }
};

struct TweakMasks {
  static constexpr int kRowsAtOnce = 2;
  uvec4 tweak;

  PXC_DEVICE_FN Masks next(uvec4 /*text*/) {
    const Masks masks{tweak, tweak};
    tweak = Messages{}.tweakAfter32(tweak);
    return masks;
  }
};

template <bool Inverse>
struct Worker {
  Messages& records;
  const LaneAes<kTableCount, Inverse>& aes;
  const Task& task;
  AnyRoundKeys keys;

  // `stolen` bytes follow the last whole block.
  template <typename Mode>
  PXC_DEVICE_FN void run(Blocks blocks, uint count, uint stolen, Mode mode) const {
    constexpr uint kStep = Mode::kRowsAtOnce * kLanes;
    const bool lastIsPlain = stolen == 0 && records.paddingToAdd(task) == 0 && !records.checksPadding(task);
    const uint quick = blocks.isAligned() ? count - (lastIsPlain ? 0 : 1) : 0;
    uint row = 0;
    PXC_ROLLED
    for (; row + kStep <= quick; row += kStep) runRows(blocks, row + threadIdx.x % kLanes, mode);
    PXC_ROLLED
    for (; row < count; row += kLanes) {
      const uint index = row + threadIdx.x % kLanes;
      const bool last = index == count - 1;
      const uint padding = last ? records.paddingToAdd(task) : 0;
      const uvec4 text =
          index < count ? records.withPadding(blocks.load(index, 16 - padding), padding) : uvec4(0);
      const Masks masks = mode.next(text);
      if (index < count)
        runBlock(blocks, index, text, masks, last ? stolen : 0, last && records.checksPadding(task));
    }
  }

  template <typename Mode>
  PXC_DEVICE_FN void runRows(Blocks blocks, uint index, Mode& mode) const {
    uvec4 state[Mode::kRowsAtOnce];
    uvec4 after[Mode::kRowsAtOnce];
    PXC_UNROLL
    for (uint i = 0; i < Mode::kRowsAtOnce; ++i) state[i] = blocks.loadAligned(index + i * kLanes);
    PXC_UNROLL
    for (uint i = 0; i < Mode::kRowsAtOnce; ++i) {
      const Masks masks = mode.next(state[i]);
      state[i] = state[i] ^ masks.before;
      after[i] = masks.after;
    }
    aes.transform(state, keys);
    PXC_UNROLL
    for (uint i = 0; i < Mode::kRowsAtOnce; ++i) blocks.storeAligned(index + i * kLanes, state[i] ^ after[i]);
  }

  // Ciphertext stealing takes two passes, with this block's tweak and the next; decryption takes the next
  // first.
  PXC_DEVICE_FN void runBlock(Blocks blocks, uint index, uvec4 text, Masks masks, uint stolen,
                              bool padded) const {
    PXC_ROLLED
    for (uint turn = 0; turn < (stolen > 0 ? 2 : 1); ++turn) {
      const uvec4 nextTweak = records.tweakAfter(masks.before, 1);
      const Masks used = stolen > 0 && Inverse == (turn == 0) ? Masks{nextTweak, nextTweak} : masks;
      uvec4 state[1] = {text ^ used.before};
      aes.transform(state, keys);
      text = state[0] ^ used.after;
      if (stolen == 0 || turn == 1) break;
      const uvec4 rest = blocks.load(index + 1, stolen);
      blocks.store(index + 1, text, stolen);
      text = records.spliced(rest, text, stolen);
    }
    const uint padding = padded ? records.paddingOf(text) : 0;
    if (padded) records.outcomes[task.message].x = padding;
    blocks.store(index, text, 16 - padding);
  }

  PXC_DEVICE_FN void runSectors(const uvec4* tweakKeys, uint sectorSize) const {
    const Blocks all = Blocks::of(task);
    uvec4 tweaks(0);
    PXC_ROLLED
    for (uint sector = 0, at = 0; at < task.size; ++sector, at += sectorSize) {
      if (sector % kLanes == 0)
        tweaks = TweakAes().encrypt(
            records.sectorNumber(task.message, task.firstBlock + sector + threadIdx.x % kLanes), tweakKeys,
            keys.rounds);
      const uint size = min(sectorSize, task.size - at);
      run({all.input + at, all.output + at}, size / 16, size % 16,
          TweakMasks{records.tweakAfter(fromLane(tweaks, sector), threadIdx.x % kLanes)});
    }
  }
};

// Returns one warp's equal part of a bulk task, which saves the host listing and sending them all.
PXC_DEVICE_FN Task shareOf(Task task, uint warp) {
  constexpr uint kUnit = NoMasks::kRowsAtOnce * kLanes * sizeof(uvec4);
  static_assert(kBulkUnit % kUnit == 0);
  const auto startOf = [&](uint number) {
    return static_cast<uint>(uint64_t{task.size / kUnit} * number / warpsInGrid()) * kUnit;
  };
  const uint start = startOf(warp);
  const uint end = startOf(warp + 1);
  task.blocksAfter += (task.size - end) / sizeof(uvec4);
  task.size = end - start;
  task.inputLow += start;
  task.inputHigh += task.inputLow < start ? 1 : 0;
  task.outputLow += start;
  task.outputHigh += task.outputLow < start ? 1 : 0;
  return task;
}

template <Mode Chosen, bool Inverse>
__global__ __launch_bounds__(kThreads, 1) void runBlocks(Messages records, const Task* tasks, uint count,
                                                         bool bulk, uint rounds, uint sectorSize) {
  extern __shared__ __align__(16) uint8_t shared[];
  // Without the shuffle, nvcc 13.3 adds this address to each of XTS's lookups.
  const uint tables = __shfl_sync(~0U, static_cast<uint>(__cvta_generic_to_shared(shared)), 0);
  const LaneAes<kTableCount, Inverse> aes(static_cast<uint8_t*>(__cvta_shared_to_generic(tables)));
  __syncthreads();
  for (uint i = firstTaskOfWarp(); i < count; i += warpsInGrid()) {
    const Task task = Chosen == Mode::Ecb && bulk ? shareOf(tasks[0], i) : tasks[i];
    const uvec4* schedules = records.keys[records.messages[task.message].key].roundKeys;
    const Worker<Inverse> worker{records, aes, task, {schedules + (Inverse ? kInverseKeys : 0), rounds}};
    if constexpr (Chosen == Mode::Ecb) worker.run(Blocks::of(task), task.size / 16, 0, NoMasks{});
    if constexpr (Chosen == Mode::Cbc)
      worker.run(Blocks::of(task), task.size / 16, 0, ChainMasks{records.workBlocks[i]});
    if constexpr (Chosen == Mode::Xts) worker.runSectors(schedules + kTweakKeys, sectorSize);
  }
}

// Gives each task the ciphertext before it, which decrypting in place would overwrite.
__global__ __launch_bounds__(kChainThreads) void saveChains(Messages records, const Task* tasks, uint count) {
  const uint i = blockIdx.x * kChainThreads + threadIdx.x;
  if (i >= count) return;
  const Task task = tasks[i];
  const Blocks blocks = Blocks::of(task);
  if (task.blocksAfter != 0) records.workBlocks[i + 1] = blocks.load(task.size / 16 - 1);
  if (task.firstBlock != 0) return;
  records.workBlocks[i] = records.chainBefore(task.message);
  const uint8_t* last = blocks.input + 16 * (task.size / 16 - 1 + uint64_t{task.blocksAfter});
  records.keepChain(task.message, RaggedBlock{0, 16}.load(last));
}

cudaError_t launchBlocks(const Launch& launch, const Task* tasks, uint32_t count, bool bulk) {
  auto* kernel = launch.decrypting ? runBlocks<Mode::Ecb, true> : runBlocks<Mode::Ecb, false>;
  if (launch.mode == Mode::Xts)
    kernel = launch.decrypting ? runBlocks<Mode::Xts, true> : runBlocks<Mode::Xts, false>;
  if (launch.mode == Mode::Cbc) {
    kernel = runBlocks<Mode::Cbc, true>;
    const cudaError_t status = start(
        saveChains, launch, {(count + kChainThreads - 1) / kChainThreads, kChainThreads, 0}, tasks, count);
    if (status != cudaSuccess) return status;
  }
  cudaFuncAttributes compiled{};
  if (const cudaError_t status = cudaFuncGetAttributes(&compiled, kernel); status != cudaSuccess)
    return status;
  // The PTX version is the __CUDA_ARCH__ that chose the tables, even if the driver compiled for a later GPU.
  const size_t sharedSize =
      tablesFor(compiled.ptxVersion) == 4 ? LaneAes<4>::kSharedSize : LaneAes<2>::kSharedSize;
  return start(kernel, launch, {std::min(count, launch.gpu.multiprocessors), kThreads, sharedSize}, tasks,
               count, bulk, launch.rounds, launch.sectorSize);
}

}  // namespace

cudaError_t launchBlockTasks(const Launch& launch, const Task* tasks, uint32_t count) {
  return launchBlocks(launch, tasks, count, false);
}

cudaError_t launchEcbBulk(const Launch& launch, const Task* task) {
  return launchBlocks(launch, task, launch.gpu.multiprocessors * tuning::kTaskWarps, true);
}

}  // namespace pxc::cuda
