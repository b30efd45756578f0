// AES-ECB and AES-CTR for the scatter-gather variants: any key, size and alignment in each task.
//
// Layout: a warp takes a task, and its lanes take every 32nd block. Bound and timing: see scatter_aes.cuh.
#include <algorithm>

#include "cuda/ragged_block.cuh"
#include "cuda/scatter_aes.cuh"

namespace pxc::cuda {
namespace {

constexpr uint kThreads = tuning::kTaskWarps * kLanes;

struct Job {
  ScatterForm form;
  uint rounds;
  bool isCounterMode;
  bool inverse;
};

template <typename Aes>
PXC_DEVICE_FN void runTask(Messages& records, const Aes& aes, const Job& job, const Task task) {
  const MessageRecord& message = records.messages[task.message];
  const uvec4* schedule = records.keys[message.key].roundKeys + (job.inverse ? kInverseKeys : 0);
  const Counter counter{message.counter};
  const Blocks blocks = Blocks::of(task);
  const uint count = (task.skip + task.size + 15) / 16;
  const uint added = records.paddingToAdd(task);
  const bool aligned = blocks.isAligned() && task.skip == 0;

  PXC_ROLLED
  for (uint index = threadIdx.x % kLanes; index < count; index += kLanes) {
    const bool last = index == count - 1;
    const bool whole = aligned && !last;
    const auto start = static_cast<int>(16 * index - task.skip);
    const uvec4 text = whole ? blocks.loadAligned(index)
                             : records.withPadding(RaggedBlock{start, task.size - added}.load(blocks.input),
                                                   last ? added : 0);
    uvec4 result =
        aes.transform(job.isCounterMode ? counter.withLow(counter.low() + task.firstBlock + index) : text,
                      schedule, job.rounds);
    if (job.isCounterMode) result = result ^ text;
    if (whole) {
      blocks.storeAligned(index, result);
      continue;
    }
    uint padding = 0;
    if (last && records.checksPadding(task))
      records.outcomes[task.message].x = padding = records.paddingOf(result);
    RaggedBlock{start, task.size - padding}.store(blocks.output, result);
  }
}

template <typename Aes>
__global__ __launch_bounds__(kThreads, 1) void runScattered(Messages records, const Task* tasks, uint count,
                                                            Job job) {
  extern __shared__ __align__(256) uint8_t shared[];
  const Aes aes(shared, job.form, job.inverse);
  __syncthreads();
  for (uint i = firstTaskOfWarp(); i < count; i += warpsInGrid()) runTask(records, aes, job, tasks[i]);
}

}  // namespace

cudaError_t launchScatterTasks(const Launch& launch, const Task* tasks, uint32_t count) {
  const bool isCounterMode = launch.mode == Mode::Ctr;
  const Job job{*launch.gpu.scatter, launch.rounds, isCounterMode, launch.decrypting && !isCounterMode};
  return withScatterAes(job.form, [&]<typename Aes>(std::type_identity<Aes>) {
    return start(runScattered<Aes>, launch,
                 {std::min(count, launch.gpu.multiprocessors), kThreads, Aes::kSharedSize}, tasks, count,
                 job);
  });
}

}  // namespace pxc::cuda
