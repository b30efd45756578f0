#include "cuda/backend.h"

#include <algorithm>
#include <deque>

#include "cuda/chunk_slot.h"
#include "engine/compute_agreement.h"

namespace pxc::cuda {
namespace {

class EngineBuffer : public Buffer {
 public:
  EngineBuffer(CUcontext context, uint64_t size) : buffer_(context, size) {}
  Memory memory() const override { return buffer_->memory(); }

 private:
  InContext<DeviceBuffer> buffer_;
};

GpuConfig shareOf(GpuConfig gpu) {
  gpu.multiprocessors = static_cast<uint32_t>(divideUp(gpu.multiprocessors, tuning::kSubmissionsAtOnce));
  return gpu;
}

class CudaBackend : public ComputeBackend {
 public:
  // With `primary`, this backend is one of that backend's worker queues.
  CudaBackend(const GpuConfig& gpu, DeviceInfo device, CudaBackend* primary = nullptr)
      : gpu_(gpu),
        device_(std::move(device)),
        primary_(primary != nullptr ? primary : this),
        context_(primary != nullptr ? primary->context_ : contextOn(gpu.ordinal)),
        queue_(context_, gpu) {}

  const DeviceInfo& device() const override { return device_; }
  bool supports(const Cipher& cipher, Direction /*direction*/) const override {
    return gpu_.scatter == nullptr || cipher.mode == Mode::Ecb || cipher.mode == Mode::Ctr;
  }
  MemoryKind memoryKind() const override { return MemoryKind::Cuda; }

  // Tasks count blocks in 32 bits.
  uint64_t maxPieceSize() const override { return 32 * kGiB; }

  Staging staging() override { return pinned(staging_, Staging::kSize); }
  Staging transferStaging(uint64_t size) override {
    return primary_ == this ? pinned(transferStaging_, size) : Staging();
  }

  // A kernel that faults would destroy the caller's whole CUDA context.
  Extent checkReachable(Memory memory, uint64_t size) override {
    const ContextScope scope(context_);
    const Extent extent = reachableAround(memory.offset);
    // Allocations may be mapped end to end.
    if (!extent.holds(memory.offset, size)) reachableAround(memory.offset + size - 1);
    return extent;
  }

  Memory inPlace(Memory host, uint64_t size) override {
    const ContextScope scope(context_);
    const std::optional<Allocation> found = allocationAt(host.offset);
    if (!found || !found->onHost || !found->writable || !found->extent.holds(host.offset, size)) return host;
    return {MemoryKind::Cuda, 0, found->deviceAddress};
  }

  std::unique_ptr<Buffer> allocate(uint64_t size) override {
    return std::make_unique<EngineBuffer>(context_, size);
  }

  // Taking a free slot would not detect a lost device, so this checks for one.
  std::unique_ptr<StreamState> createStreamState() override {
    const ContextScope scope(context_);
    queue_->checkAlive();
    return ComputeBackend::createStreamState();
  }

  void copy(Memory to, Memory from, uint64_t size) override {
    runAndWait("copy memory", [&](cudaStream_t stream) {
      return cudaMemcpyAsync(to.pointer(), from.pointer(), size, cudaMemcpyDefault, stream);
    });
  }

  void zero(Memory memory, uint64_t size) override {
    runAndWait("clear memory",
               [&](cudaStream_t stream) { return cudaMemsetAsync(memory.pointer(), 0, size, stream); });
  }

  void run(const Work& work, std::span<Piece> pieces) override {
    const ContextScope scope(context_);
    queue_->start(work, pieces, primary_->keys().memory(), streamStates().memory(), work.mustWait());
    queue_->takeOutcomes(pieces);
  }

  void wait() override {
    const ContextScope scope(context_);
    queue_->wait();
  }

  void waitForStream(void* stream) override {
    const ContextScope scope(context_);
    queue_->enqueue(stream, true, [](cudaStream_t /*stream*/) {});
  }

  WorkerQueues workerQueues(size_t count, void* stream) override {
    waitForStream(stream);
    while (workerQueues_.size() < count)
      workerQueues_.push_back(std::make_unique<CudaBackend>(gpu_, device_, primary_));
    return std::span(workerQueues_).first(count);
  }

  size_t piecesPerSubmission() const override { return tuning::kPiecesPerSubmission; }
  Submission* submission(size_t index) override {
    while (submissions_.size() <= index) submissions_.emplace_back(*this);
    return &submissions_[index];
  }

  std::unique_ptr<KeyAgreement> createKeyAgreement() override { return std::make_unique<Agreement>(*this); }
  std::unique_ptr<ChunkSlot> createChunkSlot(uint64_t chunkCount) override {
    return cuda::createChunkSlot(context_, queue_, keys(), chunkCount);
  }

 private:
  // It has a stream of its own, so that it can run beside another.
  class QueuedRun : public Submission {
   public:
    explicit QueuedRun(CudaBackend& backend)
        : cuda_(backend), queue_(backend.context_, shareOf(backend.gpu_)) {}

    void start(const Work& work) override {
      const ContextScope scope(cuda_.context_);
      queue_->start(work, pieces, cuda_.primary_->keys().memory(), {}, false);
    }

    void finish() override {
      const ContextScope scope(cuda_.context_);
      queue_->wait();
      queue_->takeOutcomes(pieces);
    }

   private:
    CudaBackend& cuda_;
    InContext<Queue> queue_;
  };

  class Agreement : public ComputeAgreement {
   public:
    explicit Agreement(CudaBackend& backend) : ComputeAgreement(backend), cuda_(backend) {}

   private:
    bool multiply(const kernel::CurveRequest& request) override {
      auto* isNonzero = pointerTo<uint32_t>(cuda_.staging().device);
      cuda_.runAndWait("agree on a key", [&](cudaStream_t stream) {
        return launchX25519(cuda_.keyRecords(), request, isNonzero, stream);
      });
      return *isNonzero != 0;
    }

    void hash(const kernel::MacRequest& request) override {
      cuda_.runAndWait("compute a MAC",
                       [&](cudaStream_t stream) { return launchHmac(cuda_.keyRecords(), request, stream); });
    }

    CudaBackend& cuda_;
  };

  kernel::KeyRecord* keyRecords() { return pointerTo<kernel::KeyRecord>(keys().memory()); }

  void setUpKey() override {
    runAndWait("set up a key", [&](cudaStream_t stream) {
      return launchKeySetup(keyRecords(), pointerTo<kernel::KeyRequest>(staging().device), stream);
    });
  }

  template <typename Start>
  void runAndWait(const char* action, Start start) {
    const ContextScope scope(context_);
    queue_->enqueue(nullptr, true, [&](cudaStream_t stream) { check(start(stream), action); });
  }

  Staging pinned(std::optional<InContext<PinnedBuffer>>& buffer, uint64_t size) const {
    if (!buffer) buffer.emplace(context_, size);
    return (*buffer)->staging();
  }

  Extent reachableAround(uint64_t address) const {
    const std::optional<Allocation> found = allocationAt(address);
    if (!found || found->deviceAddress != address || (found->onDevice && found->device != gpu_.ordinal)) {
      queue_->checkAlive();
      fail(PXC_ERROR_ARGUMENT, "the range is not CUDA memory on the engine's device");
    }
    return found->extent;
  }

  GpuConfig gpu_;
  DeviceInfo device_;
  CudaBackend* primary_;
  CUcontext context_;
  InContext<Queue> queue_;
  std::optional<InContext<PinnedBuffer>> staging_;
  std::optional<InContext<PinnedBuffer>> transferStaging_;
  std::vector<std::unique_ptr<Backend>> workerQueues_;
  std::deque<QueuedRun> submissions_;
};

DeviceInfo describe(const cudaDeviceProp& properties, const AesVariant& variant) {
  const bool carryless = !variant.scatter && hasCarrylessMultiply(10 * properties.major + properties.minor);
  return {"cuda",
          variant.name,
          properties.name,
          properties.integrated != 0 ? DeviceKind::Integrated : DeviceKind::Discrete,
          variant.caveats(),
          carryless ? "GHASH by the carry-less multiply" : ""};
}

}  // namespace

std::vector<Candidate> findDevices() { return findDevicesAsIf(SIZE_MAX); }

std::vector<Candidate> findDevicesAsIf(size_t maxSharedMemory) {
  const int count = countDevices();
  std::vector<Candidate> candidates;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal), "describe a device");
    Candidate& candidate = candidates.emplace_back(Candidate{describe(properties, allVariants().front())});
    candidate.unlisted = kVariantPatterns;
    for (const AesVariant& variant : allVariants()) {
      const GpuConfig gpu{ordinal, static_cast<uint32_t>(properties.multiProcessorCount),
                          std::min(maxSharedMemory, properties.sharedMemPerBlockOptin),
                          variant.scatter ? &*variant.scatter : nullptr};
      const auto open = [gpu, device = describe(properties, variant)] {
        return std::make_unique<CudaBackend>(gpu, device);
      };
      candidate.variants.push_back({variant.name, open, variant.listed});
    }
  }
  return candidates;
}

}  // namespace pxc::cuda
