#include "cuda/queue.h"

#include <algorithm>

namespace pxc::cuda {
namespace {

Staging atLeast(std::optional<PinnedBuffer>& buffer, uint64_t size) {
  if (!buffer || buffer->staging().host.size() < size) buffer.emplace(std::max(64 * kKiB, 2 * size));
  return buffer->staging();
}

}  // namespace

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

void Queue::reserveScratch(uint64_t size) {
  if (scratch_ && scratch_->size() >= size) return;
  wait();
  scratch_.emplace(std::max<uint64_t>(kMiB, 2 * size));
}

// The driver stages pageable memory before it returns, so that suits work that nobody waits for. None of the
// records is secret.
MutableBytes Queue::hostScratch(const Work& work, uint64_t size) {
  if (work.mustWait() && size >= tuning::kMinPinnedRecords)
    return atLeast(pinnedRecords_, size).host.first(size);
  records_.resize(size);
  return records_;
}

void Queue::start(const Work& work, std::span<const Piece> pieces, Memory keys, Memory streamStates,
                  bool wait) {
  plan_.assign(work, pieces);
  if (plan_.messages.empty()) return;
  schedule_.assign(plan_, gpu_);
  // The outcomes come first, as zeros.
  const uint64_t outcomesSize = plan_.outcomeCount * sizeof(kernel::uvec4);
  const uint64_t workBlocksAt = outcomesSize + bytesOf(plan_.messages).size();
  const uint64_t tasksAt = workBlocksAt + bytesOf(plan_.workBlocks).size();
  const MutableBytes sent = hostScratch(work, tasksAt + bytesOf(schedule_.tasks()).size());
  auto next = std::fill_n(sent.begin(), outcomesSize, 0);
  for (const ByteView part : {bytesOf(plan_.messages), bytesOf(plan_.workBlocks), bytesOf(schedule_.tasks())})
    next = std::copy(part.begin(), part.end(), next);
  reserveScratch(sent.size());
  const Memory scratch = scratch_->memory();
  const Records records{
      pointerTo<kernel::KeyRecord>(keys),
      pointerTo<kernel::MessageRecord>(scratch + outcomesSize),
      pointerTo<kernel::uvec4>(scratch + workBlocksAt),
      pointerTo<kernel::uvec4>(streamStates),
      pointerTo<kernel::uvec4>(scratch),
      outcomesSize > 0 ? pointerTo<kernel::uvec4>(atLeast(outcomes_, outcomesSize).device) : nullptr};

  enqueue(work.stream, wait, [&](cudaStream_t stream) {
    check(cudaMemcpyAsync(scratch.pointer(), sent.data(), sent.size(), cudaMemcpyHostToDevice, stream),
          "send its tasks");
    schedule_.start({records, plan_.mode, plan_.decrypting, plan_.rounds, plan_.framing.unit, gpu_, stream},
                    pointerTo<kernel::Task>(scratch + tasksAt));
    if (outcomesSize > 0 && !work.cipher.authenticated)
      check(cudaMemcpyAsync(records.results, records.outcomes, outcomesSize, cudaMemcpyDeviceToHost, stream),
            "read the paddings");
  });
}

void Queue::takeOutcomes(std::span<Piece> pieces) const {
  if (plan_.outcomeCount == 0) return;
  plan_.takeOutcomes({pointerTo<kernel::uvec4>(outcomes_->staging().device), plan_.outcomeCount}, pieces);
}

}  // namespace pxc::cuda
