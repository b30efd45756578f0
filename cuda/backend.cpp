#include "cuda/backend.h"

#include <algorithm>

#include "core/compute_backend.h"

#include "cuda/runtime.h"
#include "cuda/schedule.h"

namespace pxc::cuda {
namespace {

class CudaBackend : public ComputeBackend {
 public:
  CudaBackend(const Card& card, DeviceInfo device) : card_(card), device_(std::move(device)) {
    const DeviceScope scope(card_.ordinal);
    stream_ = makeStream();
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "make an event");
    latestWork_.reset(event);
    staging_.emplace(Staging::kSize);
  }

  const DeviceInfo& device() const override { return device_; }
  bool supports(const Cipher& cipher, Direction /*direction*/) const override {
    return card_.scatter == nullptr || cipher.mode == Mode::Ecb || cipher.mode == Mode::Ctr;
  }
  MemoryKind memoryKind() const override { return MemoryKind::Cuda; }

  // Tasks count blocks in 32 bits.
  uint64_t largestPiece() const override { return 32 * kGiB; }

  Staging staging() override { return staging_->staging(); }
  Staging relayStaging(uint64_t size) override {
    const DeviceScope scope(card_.ordinal);
    if (!relayStaging_) relayStaging_.emplace(size);
    return relayStaging_->staging();
  }

  // A kernel that faults would end the caller's whole CUDA context.
  void checkReachable(Memory memory, uint64_t size) override {
    const DeviceScope scope(card_.ordinal);
    for (const Memory byte : {memory, memory + (size - 1)}) {
      cudaPointerAttributes attributes{};
      check(cudaPointerGetAttributes(&attributes, byte.pointer()), "examine a pointer");
      if (attributes.devicePointer != byte.pointer() ||
          (attributes.type == cudaMemoryTypeDevice && attributes.device != card_.ordinal)) {
        fail(PXC_ERROR_ARGUMENT, "the range is not CUDA memory on the engine's device");
      }
    }
  }

  std::unique_ptr<Buffer> allocate(uint64_t size) override {
    const DeviceScope scope(card_.ordinal);
    return std::make_unique<DeviceBuffer>(size);
  }

  void copy(Memory to, Memory from, uint64_t size) override {
    inOrder(stream_.get(), true, [&](cudaStream_t stream) {
      check(cudaMemcpyAsync(to.pointer(), from.pointer(), size, cudaMemcpyDefault, stream), "copy memory");
    });
  }

  void zero(Memory memory, uint64_t size) override {
    inOrder(stream_.get(), true, [&](cudaStream_t stream) {
      check(cudaMemsetAsync(memory.pointer(), 0, size, stream), "clear memory");
    });
  }

  void run(const Work& work, std::span<Piece> pieces) override {
    Plan plan(work, pieces);
    if (plan.messages.empty()) return;
    std::vector<kernel::uvec4> outcomes(plan.outcomeCount, kernel::uvec4(0));
    auto* chosen = work.stream != nullptr ? static_cast<cudaStream_t>(work.stream) : stream_.get();
    inOrder(chosen, work.wait, [&](cudaStream_t stream) { queue(plan, outcomes, stream); });
    plan.takeOutcomes(outcomes, pieces);
  }

 private:
  void setUpKey() override {
    inOrder(stream_.get(), true, [&](cudaStream_t stream) {
      check(launchKeySetup(pointerTo<kernel::KeyRecord>(keys().memory()),
                           pointerTo<kernel::KeyRequest>(staging().device), stream),
            "set up a key");
    });
  }

  // All work shares the keys and the scratch memory, so it follows the last whichever stream that was on.
  template <typename Action>
  void inOrder(cudaStream_t stream, bool wait, Action action) {
    const DeviceScope scope(card_.ordinal);
    if (unfinished_) check(cudaStreamWaitEvent(stream, latestWork_.get(), 0), "order the streams");
    action(stream);
    check(wait ? cudaStreamSynchronize(stream) : cudaEventRecord(latestWork_.get(), stream),
          "finish its work");
    unfinished_ = !wait;
  }

  void queue(Plan& plan, std::vector<kernel::uvec4>& outcomes, cudaStream_t stream) {
    const Schedule schedule(plan, card_);

    // None of this is secret, so it may pass through the driver's buffers. The outcomes start as zeros.
    Bytes records;
    const auto place = [&records](ByteView bytes) {
      append(records, bytes);
      return records.size() - bytes.size();
    };
    const uint64_t messagesAt = place(bytesOf(plan.messages));
    const uint64_t workBlocksAt = place(bytesOf(plan.workBlocks));
    const uint64_t outcomesAt = place(bytesOf(outcomes));
    const uint64_t tasksAt = place(bytesOf(schedule.tasks()));
    if (!scratch_ || scratch_->size() < records.size()) {
      check(cudaEventSynchronize(latestWork_.get()), "finish its work");
      scratch_ = std::make_unique<DeviceBuffer>(std::max<uint64_t>(kMiB, 2 * records.size()));
    }
    const Memory scratch = scratch_->memory();
    check(cudaMemcpyAsync(scratch.pointer(), records.data(), records.size(), cudaMemcpyHostToDevice, stream),
          "send its tasks");

    const Launch launch{
        {pointerTo<kernel::KeyRecord>(keys().memory()),
         pointerTo<kernel::MessageRecord>(scratch + messagesAt),
         pointerTo<kernel::uvec4>(scratch + workBlocksAt), pointerTo<kernel::uvec4>(carries().memory()),
         pointerTo<kernel::uvec4>(scratch + outcomesAt)},
        plan.mode,
        plan.decrypting,
        plan.rounds,
        plan.framing.unit,
        card_.multiprocessors,
        stream,
        card_.scatter};
    schedule.start(launch, pointerTo<kernel::Task>(scratch + tasksAt));
    if (outcomes.empty()) return;
    check(cudaMemcpyAsync(outcomes.data(), launch.records.outcomes, bytesOf(outcomes).size(),
                          cudaMemcpyDeviceToHost, stream),
          "read the tags");
  }

  Card card_;
  DeviceInfo device_;
  Stream stream_;
  Event latestWork_;
  bool unfinished_ = false;
  std::optional<PinnedBuffer> staging_;
  std::optional<PinnedBuffer> relayStaging_;
  std::unique_ptr<DeviceBuffer> scratch_;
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

std::function<void()> copierBothWays(uint64_t size) {
  struct Way {
    explicit Way(uint64_t bytes) : host(bytes), device(bytes) {}
    PinnedBuffer host;
    DeviceBuffer device;
    Stream stream = makeStream();
  };
  return [size, up = std::make_shared<Way>(size), down = std::make_shared<Way>(size)] {
    check(cudaMemcpyAsync(up->device.memory().pointer(), up->host.staging().host.data(), size,
                          cudaMemcpyDefault, up->stream.get()),
          "copy memory");
    check(cudaMemcpyAsync(down->host.staging().host.data(), down->device.memory().pointer(), size,
                          cudaMemcpyDefault, down->stream.get()),
          "copy memory");
    check(cudaDeviceSynchronize(), "finish its work");
  };
}

std::vector<Candidate> findDevices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    fail(PXC_ERROR_UNAVAILABLE, "there is no NVIDIA driver for CUDA {} or later", CUDART_VERSION / 1000);
  }
  if (status != cudaSuccess) fail(PXC_ERROR_UNAVAILABLE, "{}", cudaGetErrorString(status));

  std::vector<Candidate> candidates;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal), "describe a device");
    Candidate& candidate = candidates.emplace_back(Candidate{describe(properties, allVariants().front())});
    candidate.unlisted = kVariantPatterns;
    for (const AesVariant& variant : allVariants()) {
      const Card card{ordinal, static_cast<uint32_t>(properties.multiProcessorCount),
                      properties.sharedMemPerBlockOptin, variant.scatter ? &*variant.scatter : nullptr};
      const auto open = [card, device = describe(properties, variant)] {
        return std::make_unique<CudaBackend>(card, device);
      };
      candidate.variants.push_back({variant.name, open, variant.listed});
    }
  }
  return candidates;
}

}  // namespace pxc::cuda
