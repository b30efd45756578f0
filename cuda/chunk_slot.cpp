// Ciphertext crosses the bus on a stream of the slot's own, so that it overlaps other slots' kernels. The
// kernels run on the engine's queue, which orders them with the caller's stream and with the wiping of keys.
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
  Stream transfers = makeStream(cudaStreamNonBlocking);
  Event halfway = makeEvent();
  // A thread that waits for this sleeps, and leaves its core to those that read the file.
  Event done = makeEvent(cudaEventBlockingSync);
};

class KernelSlot : public ChunkSlot {
 public:
  KernelSlot(CUcontext context, const InContext<Queue>& queue, SlotTable& keys, uint64_t chunkCount)
      : context_(context), queue_(queue), keys_(keys), own_(context, chunkCount) {}

  MutableBytes sealed() override { return own_->sealed(); }

  bool takes(const ChunkRun& run) const override {
    return run.ranges.size() <= ChunkTask::kMaxRanges &&
           std::ranges::all_of(run.ranges,
                               [](const PlainRange& range) { return range.memory.kind == MemoryKind::Cuda; });
  }

  void open(const ChunkRun& run) override {
    const ContextScope scope(context_);
    const ChunkTask task = taskFor(run);
    cudaStream_t transfers = own_->transfers.get();
    check(cudaMemcpyAsync(task.sealed, sealed().data(), run.sealedSize(), cudaMemcpyHostToDevice, transfers),
          "upload chunks");
    queue_->enqueue(run.stream, false, [&](cudaStream_t stream) {
      follow(stream, transfers);
      check(launchChunks(task, static_cast<uint32_t>(run.chunkCount), true, stream), "decrypt chunks");
      check(cudaEventRecord(own_->done.get(), stream), "order the streams");
    });
  }

  void seal(const ChunkRun& run) override {
    const ContextScope scope(context_);
    const ChunkTask task = taskFor(run);
    cudaStream_t transfers = own_->transfers.get();
    queue_->enqueue(run.stream, false, [&](cudaStream_t stream) {
      check(launchChunks(task, static_cast<uint32_t>(run.chunkCount), false, stream), "encrypt chunks");
      follow(transfers, stream);
    });
    check(cudaMemcpyAsync(sealed().data(), task.sealed, run.sealedSize(), cudaMemcpyDeviceToHost, transfers),
          "download chunks");
    check(cudaEventRecord(own_->done.get(), transfers), "order the streams");
  }

  std::optional<uint64_t> wait() override {
    const ContextScope scope(context_);
    check(cudaEventSynchronize(own_->done.get()), "finish its work");
    const MutableBytes failures = own_->failures();
    const auto failed = std::ranges::find(failures, 1);
    return failed != failures.end() ? std::optional(firstChunk_ + (failed - failures.begin())) : std::nullopt;
  }

 private:
  void follow(cudaStream_t later, cudaStream_t earlier) const {
    check(cudaEventRecord(own_->halfway.get(), earlier), "order the streams");
    check(cudaStreamWaitEvent(later, own_->halfway.get(), 0), "order the streams");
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
