// Each slot has a stream of its own, so that its transfers and kernels overlap the other slots'. The engine's
// queue then waits for that, which orders the work with the caller's stream and with the wiping of keys.
#include "cuda/chunk_slot.h"

#include <algorithm>

namespace pxc::cuda {
namespace {

static_assert(ChunkTask::kChunkSize == kStreamChunkSize);

struct SlotResources {
  explicit SlotResources(uint64_t chunkCount)
      : sealedSize(chunkCount * (kStreamChunkSize + kMaxTagSize)),
        pinned(sealedSize + chunkCount),
        onDevice(sealedSize) {}
  ~SlotResources() { cudaEventSynchronize(done.get()); }

  MutableBytes sealed() const { return pinned.staging().host.first(sealedSize); }
  MutableBytes failures() const { return pinned.staging().host.subspan(sealedSize); }

  uint64_t sealedSize;
  PinnedBuffer pinned;
  DeviceBuffer onDevice;
  Stream stream = makeStream(cudaStreamNonBlocking);
  Event earlierWork = makeEvent();
  // A thread that waits for this sleeps, and leaves its core to those that read the file.
  Event done = makeEvent(cudaEventBlockingSync);
};

class KernelSlot : public ChunkSlot {
 public:
  KernelSlot(CUcontext context, const InContext<Queue>& queue, SlotTable& keys, uint64_t chunkCount)
      : context_(context), queue_(queue), keys_(keys), own_(context, chunkCount) {}
  ~KernelSlot() override { queue_->forgetSideWork(own_->done.get()); }

  MutableBytes sealed() override { return own_->sealed(); }

  bool takes(const ChunkRun& run) const override {
    return run.ranges.size() <= ChunkTask::kMaxRanges &&
           std::ranges::all_of(run.ranges,
                               [](const PlainRange& range) { return range.memory.kind == MemoryKind::Cuda; });
  }

  void open(const ChunkRun& run) override {
    submit(run, [&](const ChunkTask& task, cudaStream_t own) {
      check(cudaMemcpyAsync(task.sealed, sealed().data(), run.sealedSize(), cudaMemcpyHostToDevice, own),
            "upload chunks");
      check(launchChunks(task, static_cast<uint32_t>(run.chunkCount), true, own), "decrypt chunks");
    });
  }

  void seal(const ChunkRun& run) override {
    submit(run, [&](const ChunkTask& task, cudaStream_t own) {
      check(launchChunks(task, static_cast<uint32_t>(run.chunkCount), false, own), "encrypt chunks");
      check(cudaMemcpyAsync(sealed().data(), task.sealed, run.sealedSize(), cudaMemcpyDeviceToHost, own),
            "download chunks");
    });
  }

  std::optional<uint64_t> wait() override {
    const ContextScope scope(context_);
    check(cudaEventSynchronize(own_->done.get()), "finish its work");
    const MutableBytes failures = own_->failures();
    const auto failed = std::ranges::find(failures, 1);
    return failed != failures.end() ? std::optional(firstChunk_ + (failed - failures.begin())) : std::nullopt;
  }

 private:
  template <typename Start>
  void submit(const ChunkRun& run, Start start) {
    const ContextScope scope(context_);
    const ChunkTask task = taskFor(run);
    cudaStream_t own = own_->stream.get();
    if (run.followsStream) {
      queue_->enqueue(run.stream, false, [&](cudaStream_t stream) {
        check(cudaEventRecord(own_->earlierWork.get(), stream), "order the streams");
      });
      check(cudaStreamWaitEvent(own, own_->earlierWork.get(), 0), "order the streams");
    }
    try {
      start(task, own);
      check(cudaEventRecord(own_->done.get(), own), "order the streams");
      queue_->addSideWork(own_->done.get());
      // Without a verdict the host waits, so the caller's stream need not.
      if (run.verdict) queue_->enqueue(run.stream, false, [](cudaStream_t /*stream*/) {});
    } catch (...) {
      cudaStreamSynchronize(own);  // or a kernel could write to memory that the caller has freed
      throw;
    }
  }

  ChunkTask taskFor(const ChunkRun& run) {
    firstChunk_ = run.firstChunk;
    std::ranges::fill(own_->failures(), 0);
    ChunkTask task{.keys = pointerTo<kernel::KeyRecord>(keys_.memory()),
                   .key = slotOf(&run.key),
                   .size = static_cast<uint32_t>(run.size),
                   .firstChunk = run.firstChunk,
                   .endsFile = run.endsFile,
                   .sealed = own_->onDevice.memory().pointer(),
                   .failures = own_->failures().data(),
                   .verdict = pointerTo<uint32_t>(run.verdict)};
    for (const PlainRange& range : run.ranges) {
      task.ranges[task.rangeCount++] = {range.offset, range.rowSize, range.rowStride, range.end(),
                                        range.memory.pointer()};
    }
    return task;
  }

  CUcontext context_;
  const InContext<Queue>& queue_;
  SlotTable& keys_;
  InContext<SlotResources> own_;
  uint64_t firstChunk_ = 0;
};

}  // namespace

std::unique_ptr<ChunkSlot> createChunkSlot(CUcontext context, const InContext<Queue>& queue, SlotTable& keys,
                                           uint64_t chunkCount) {
  return std::make_unique<KernelSlot>(context, queue, keys, chunkCount);
}

}  // namespace pxc::cuda
