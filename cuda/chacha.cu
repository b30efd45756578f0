// ChaCha20 and ChaCha20-Poly1305: any key, size and alignment in each task.
//
// Layout: a warp takes rows of 2 KiB. Each lane makes 64 bytes of keystream, and the warp swaps them through
// shared memory so that lanes read and write neighbouring blocks of 16. Each lane hashes every 32nd of those.
// A short task has one warp, and a long one has all the device's, which take its rows in turn. Bound: memory
// for ChaCha20; with Poly1305, integer arithmetic. Timing: no branch or address depends on a secret.
#include <algorithm>

#include "cuda/ragged_block.cuh"

namespace pxc::cuda {
namespace {

constexpr uint kThreads = tuning::kChaChaThreads;
constexpr uint kRowBlocks = 4 * kLanes;

// Swizzles the blocks of each lane's keystream, so that neither writing nor reading them has bank conflicts.
PXC_DEVICE_FN uint swizzled(uint block) { return block ^ (block / 8 % 4); }

class Hasher {
 public:
  // `jump` is the distance from a lane's last block in one of its rows to its first in the next.
  PXC_DEVICE_FN Hasher(Messages& records, uint message, uint jump)
      : records_(records),
        multiplier_(records.multiplierOf(records.polyKeyOf(message))),
        hash_(records.residueOf(uvec4(0), 0)) {
    Residue step = multiplier_;
    PXC_ROLLED
    for (uint power = 1; power < kLanes; power *= 2) step = records.residueProduct(step, step);
    jump_ = jump == kLanes ? step : records.powerOf(multiplier_, jump);
    factors_ = records.fourFactorsOf(jump_, step);
  }

  // Takes a lane's four blocks of a whole row. `index` is that of the last.
  PXC_DEVICE_FN void addRow(const uvec4 (&blocks)[4], uint index) {
    hash_ = records_.plusFourBlocks(hash_, factors_, blocks[0], blocks[1], blocks[2], blocks[3]);
    latest_ = index;
  }

  // A block that pieces share gets its top bit from the first of them.
  PXC_DEVICE_FN void add(uvec4 block, uint index, bool startsRow, bool startsBlock) {
    hash_ = records_.residueSum(records_.residueProduct(hash_, startsRow ? jump_ : factors_.step),
                                records_.residueOf(block, startsBlock ? 1 : 0));
    latest_ = index;
  }

  // The whole warp must call this.
  PXC_DEVICE_FN void finish(const Task& task, uint blocks) const {
    const Residue partial =
        records_.warpSum(records_.timesPower(hash_, multiplier_, task.blocksAfter + (blocks - 1 - latest_)));
    if (threadIdx.x % kLanes != 0) return;
    uint* sums = &records_.workBlocks[kBlocksPerSum * task.message].x;
    PXC_UNROLL
    for (uint i = 0; i < 10; ++i) atomicAdd(sums + i, records_.halfLimb(partial, i));
  }

 private:
  using Residue = Messages::Residue;
  Messages& records_;
  Residue multiplier_;
  Residue jump_;
  Messages::FourFactors factors_;
  Residue hash_;
  uint latest_ = 0;
};

struct NoHasher {
  PXC_DEVICE_FN NoHasher(Messages& /*records*/, uint /*message*/, uint /*jump*/) {}
  PXC_DEVICE_FN void addRow(const uvec4 (&/*blocks*/)[4], uint /*index*/) {}
  PXC_DEVICE_FN void add(uvec4 /*block*/, uint /*index*/, bool /*startsRow*/, bool /*startsBlock*/) {}
  PXC_DEVICE_FN void finish(const Task& /*task*/, uint /*blocks*/) const {}
};

// Takes rows `first`, `first + stride` and so on.
template <typename Hash>
PXC_DEVICE_FN void runRows(Messages& records, const Task task, uint first, uint stride) {
  __shared__ uvec4 swapped[4 * kThreads];
  uvec4* keystream = swapped + threadIdx.x / kLanes * kRowBlocks;
  const uint lane = threadIdx.x % kLanes;
  const auto start =
      records.chaChaStart(records.messages[task.message].key, records.messages[task.message].counter);
  Hash hasher(records, task.message, stride * kRowBlocks - 3 * kLanes);
  const Blocks all = Blocks::of(task);
  const uint blocks = (task.skip + task.size + 15) / 16;
  const bool hashOnly = (task.flags & kHashOnly) != 0;
  const uvec4 hashedKeystream((task.flags & kHashOutput) != 0 ? ~0U : 0U);
  const uint wholeBlocks = all.isAligned() && task.skip == 0 && !hashOnly ? task.size / 16 : 0;
  // Rows start where ChaCha20's blocks do, so the first may start before the task.
  const uint lead = task.firstBlock % 4;

  PXC_ROLLED
  for (uint row = first * kRowBlocks; row < lead + blocks; row += stride * kRowBlocks) {
    const uint index = row + lane - lead;
    const bool whole = row >= lead && row - lead + kRowBlocks <= wholeBlocks;
    uvec4 text[4];
    PXC_UNROLL
    for (uint i = 0; i < 4; ++i) text[i] = whole ? all.loadAligned(index + i * kLanes) : uvec4(0);
    if (!hashOnly) {
      const auto made = records.chaChaBlock(start, (task.firstBlock / 4) + row / 4 + lane);
      __syncwarp();
      keystream[swizzled(4 * lane)] = made.a;
      keystream[swizzled(4 * lane + 1)] = made.b;
      keystream[swizzled(4 * lane + 2)] = made.c;
      keystream[swizzled(4 * lane + 3)] = made.d;
      __syncwarp();
    }
    if (whole) {
      PXC_UNROLL
      for (uint i = 0; i < 4; ++i) {
        const uvec4 mask = keystream[swizzled(lane + i * kLanes)];
        all.storeAligned(index + i * kLanes, text[i] ^ mask);
        text[i] = text[i] ^ (mask & hashedKeystream);
      }
      hasher.addRow(text, index + 3 * kLanes);
      continue;
    }
    PXC_ROLLED
    for (uint i = 0; i < 4; ++i) {
      const uint at = index + i * kLanes;
      if (at >= blocks) continue;
      const RaggedBlock ragged{-static_cast<int>(at == 0 ? task.skip : 0), min(task.size - 16 * at, 16U)};
      const uvec4 block = ragged.load(all.input + 16 * at);
      const uvec4 mask = hashOnly ? uvec4(0) : keystream[swizzled(lane + i * kLanes)] & ragged.mask();
      if (!hashOnly) ragged.store(all.output + 16 * at, block ^ mask);
      hasher.add(block ^ (mask & hashedKeystream), at, i == 0, task.skip == 0);
    }
  }
  __syncwarp();
  for (uint i = 0; i < 4; ++i) keystream[lane + i * kLanes] = uvec4(0);
  hasher.finish(task, blocks);
}

// A bulk launch has one task, for the whole grid.
template <typename Hash>
__global__ __launch_bounds__(kThreads, tuning::kChaChaBlocks) void runChaCha(Messages records,
                                                                             const Task* tasks, uint count,
                                                                             bool bulk) {
  const uint warp = bulk ? blockIdx.x * (kThreads / kLanes) + warpInBlock() : firstTaskOfWarp(warpInBlock());
  for (uint i = bulk ? 0 : warp; i < count; i += warpsInGrid())
    runRows<Hash>(records, tasks[i], bulk ? warp : 0, bulk ? warpsInGrid() : 1);
}

__global__ __launch_bounds__(kThreads) void makePolyOutcomes(Messages records, uint count) {
  const uint message = blockIdx.x * kThreads + threadIdx.x;
  if (message < count) records.results[message] = records.polyOutcome(message);
}

cudaError_t launchChaCha(const Launch& launch, const Task* tasks, uint32_t count, bool bulk) {
  auto* kernel = launch.mode == Mode::ChaCha20 ? runChaCha<NoHasher> : runChaCha<Hasher>;
  const uint maxBlocks = launch.gpu.multiprocessors * tuning::kChaChaBlocks;
  return start(kernel, launch, {bulk ? maxBlocks : std::min(count, maxBlocks), kThreads, 0}, tasks, count,
               bulk);
}

}  // namespace

cudaError_t launchChaChaTasks(const Launch& launch, const Task* tasks, uint32_t count) {
  return launchChaCha(launch, tasks, count, false);
}

cudaError_t launchChaChaBulk(const Launch& launch, const Task* task) {
  return launchChaCha(launch, task, 1, true);
}

cudaError_t launchPolyOutcomes(const Launch& launch, uint32_t messageCount) {
  return start(makePolyOutcomes, launch, {(messageCount + kThreads - 1) / kThreads, kThreads, 0, true},
               messageCount);
}

}  // namespace pxc::cuda
