#include "cuda/queue.h"

#include <algorithm>

namespace pxc::cuda {

Queue::Queue(const GpuConfig& gpu) : gpu_(gpu), stream_(makeStream()), latestWork_(makeEvent()) {}

void Queue::followSideWork(cudaStream_t stream) {
  for (cudaEvent_t done : sideWork_) check(cudaStreamWaitEvent(stream, done, 0), "order the streams");
  sideWork_.clear();
}

void Queue::wait() {
  followSideWork(stream_.get());
  if (unfinished_) check(cudaEventSynchronize(latestWork_.get()), "finish its work");
  check(cudaStreamSynchronize(stream_.get()), "finish its work");
  unfinished_ = false;
}

void Queue::checkAlive() const {
  const cudaError_t state = cudaStreamQuery(stream_.get());
  if (state != cudaErrorNotReady) check(state, "reach the device");
}

uint64_t Queue::place(ByteView bytes) {
  append(records_, bytes);
  return records_.size() - bytes.size();
}

void Queue::reserveScratch(uint64_t outcomesSize) {
  if (!scratch_ || scratch_->size() < records_.size()) {
    wait();
    scratch_.emplace(std::max<uint64_t>(kMiB, 2 * records_.size()));
  }
  if (outcomesSize > (outcomes_ ? outcomes_->staging().host.size() : 0))
    outcomes_.emplace(std::max(64 * kKiB, outcomesSize));
}

void Queue::run(const Work& work, std::span<Piece> pieces, Memory keys, Memory streamStates) {
  plan_.assign(work, pieces);
  if (plan_.messages.empty()) return;
  schedule_.assign(plan_, gpu_);
  const uint64_t outcomesSize = plan_.outcomeCount * sizeof(kernel::uvec4);
  // None of this is secret, so it may pass through the driver's buffers. The outcomes come first, as zeros.
  records_.assign(outcomesSize, 0);
  const uint64_t messagesAt = place(bytesOf(plan_.messages));
  const uint64_t workBlocksAt = place(bytesOf(plan_.workBlocks));
  const uint64_t tasksAt = place(bytesOf(schedule_.tasks()));
  reserveScratch(outcomesSize);
  const Memory scratch = scratch_->memory();
  auto* outcomes = outcomesSize > 0 ? pointerTo<kernel::uvec4>(outcomes_->staging().device) : nullptr;

  enqueue(work.stream, work.mustWait(), [&](cudaStream_t stream) {
    // The driver stages pageable memory before it returns, so the next call may overwrite the records.
    check(
        cudaMemcpyAsync(scratch.pointer(), records_.data(), records_.size(), cudaMemcpyHostToDevice, stream),
        "send its tasks");
    const Records records{pointerTo<kernel::KeyRecord>(keys),
                          pointerTo<kernel::MessageRecord>(scratch + messagesAt),
                          pointerTo<kernel::uvec4>(scratch + workBlocksAt),
                          pointerTo<kernel::uvec4>(streamStates), pointerTo<kernel::uvec4>(scratch)};
    schedule_.start({records, plan_.mode, plan_.decrypting, plan_.rounds, plan_.framing.unit, gpu_, stream},
                    pointerTo<kernel::Task>(scratch + tasksAt));
    if (outcomesSize > 0)
      check(cudaMemcpyAsync(outcomes, records.outcomes, outcomesSize, cudaMemcpyDeviceToHost, stream),
            "read the tags");
  });
  plan_.takeOutcomes({outcomes, plan_.outcomeCount}, pieces);
}

}  // namespace pxc::cuda
