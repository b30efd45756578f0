// CBC encryption, in which each block waits for the one before.
//
// Layout: a thread takes a task, so only a batch fills the device.
// Bound: for one message, the latency of a lookup in each round; for a batch, its scattered reads and writes.
// Timing: see lane_aes.cuh.
#include <algorithm>

#include "cuda/ragged_block.cuh"

namespace pxc::cuda {
namespace {

using Aes = LaneAes<2>;
constexpr uint kThreads = tuning::kTaskWarps * kLanes;

PXC_DEVICE_FN void encryptChain(Messages& records, const Aes& aes, const Task task, uint rounds) {
  const AnyRoundKeys keys(records.keys[records.messages[task.message].key].roundKeys, rounds);
  const Blocks blocks = Blocks::of(task);
  const uint count = task.size / 16;
  const auto plaintext = [&](uint index) {
    const uint padding = index == count - 1 ? records.paddingToAdd(task) : 0;
    return records.withPadding(blocks.load(index, 16 - padding), padding);
  };
  uvec4 chain[1] = {task.firstBlock == 0 ? records.chainBefore(task.message)
                                         : records.workBlocks[task.message]};
  uvec4 next = plaintext(0);
  PXC_ROLLED
  for (uint index = 0; index < count; ++index) {
    chain[0] = chain[0] ^ next;
    if (index + 1 < count) next = plaintext(index + 1);
    aes.transform(chain, keys);
    blocks.store(index, chain[0]);
  }
  records.workBlocks[task.message] = chain[0];
  if (task.blocksAfter == 0) records.keepChain(task.message, chain[0]);
}

__global__ __launch_bounds__(kThreads, 1) void runSerial(Messages records, const Task* tasks, uint count,
                                                         uint rounds) {
  extern __shared__ __align__(16) uint8_t shared[];
  const Aes aes(shared);
  __syncthreads();
  for (uint i = firstTaskOfWarp() * kLanes + threadIdx.x % kLanes; i < count; i += warpsInGrid() * kLanes)
    encryptChain(records, aes, tasks[i], rounds);
}

}  // namespace

cudaError_t launchSerialTasks(const Launch& launch, const Task* tasks, uint32_t count) {
  const Shape shape{std::min((count + kLanes - 1) / kLanes, launch.gpu.multiprocessors), kThreads,
                    Aes::kSharedSize};
  return start(runSerial, launch, shape, tasks, count, launch.rounds);
}

}  // namespace pxc::cuda
