#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <thread>

#include "base/host_crypto.h"
#include "cuda/runtime.h"
#include "vault/engine/cuda/engine.h"
#include "vault/engine/cuda/kernel.h"
#include "vault/protocol/input_error.h"

namespace pxc::cuda {
namespace {

using namespace vault;
using namespace std::chrono_literals;

constexpr auto kHeartbeat = 100ms;
constexpr auto kMaxStart = 30s;

template <typename T>
std::atomic_ref<T> shared(T& word) {
  return std::atomic_ref<T>(word);
}

Stream makeIndependentStream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "start on the device");
  return Stream(stream);
}

void checkKernel() {
  cudaFuncAttributes attributes{};
  const cudaError_t status = describeKernel(attributes);
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction) {
    cudaGetLastError();  // so that it is not reported again
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0), "describe a device");
    fail(PXC_ERROR_UNSUPPORTED,
         "the vault's kernel has no machine code for {0} (sm_{1}), and is never compiled from PTX, which "
         "could "
         "spill keys to device memory; build with {1} in PIXELCRYPT_CUDA_ARCHITECTURES and an nvcc that "
         "knows it",
         properties.name, 10 * properties.major + properties.minor);
  }
  check(status, "load the vault's kernel");
  if (attributes.localSizeBytes != 0)
    fail(PXC_ERROR_DEVICE, "the vault's kernel uses local memory, where keys could land; build it again");
}

class CudaEngine final : public VaultEngine {
 public:
  explicit CudaEngine(GpuUse use) : isResident_(use == GpuUse::Exclusive) {
    check(cudaGetDeviceProperties(&properties_, 0), "describe a device");
    int endsLongKernels = 0;
    check(cudaDeviceGetAttribute(&endsLongKernels, cudaDevAttrKernelExecTimeout, 0), "describe a device");
    if (isResident_ && endsLongKernels != 0) {
      throw pxc::vault::InputError(
          PXC_ERROR_DEVICE, pxc::vault::InputError::Cause::GpuHasDisplay,
          "this GPU limits a kernel's time, as one with a display does, so no kernel can stay resident");
    }
    while (!isResident_ && jobStreams_.size() < kSlots) jobStreams_.push_back(makeIndependentStream());

    std::memset(&rings_, 0, sizeof rings_);
    for (uint32_t position = 0; position < kRingSize; ++position)
      rings_.finished[position] = position + 1 - kRingSize;
    const auto state = std::make_unique<DeviceState>();
    computeTables(state->tables);
    check(cudaMemcpy(deviceState(), state.get(), sizeof *state, cudaMemcpyHostToDevice), "upload its tables");
    check(cudaDeviceSynchronize(), "upload its tables");
  }

  ~CudaEngine() override {
    watcher_ = {};
    wipeSecrets();
    shared(rings_.stopping).store(1);
    for (const Stream& stream : jobStreams_) cudaStreamSynchronize(stream.get());
    if (!isResident_) cudaMemsetAsync(deviceState()->restingSecrets, 0, sizeof rings_.secrets, stream_.get());
    cudaStreamSynchronize(stream_.get());
  }

  void launch(const VaultKeys& keys, std::chrono::nanoseconds watchdogTimeout) {
    copySecret(rings_.secrets, keys.master);
    fillFromKernel(secrets().subspan(kMasterKeySize, kMasterKeySize));
    fillPageKey(secrets().subspan<2 * kMasterKeySize, kPageKeySize>(), keys.page);
    copySecret(secrets().last(kMasterKeySize).data(), keys.nextMaster);
    if (isResident_) {
      startResident(watchdogTimeout);
    } else {
      check(launchSecretsCopy(&rings_, deviceState(), stream_.get()), "upload the master key");
      check(cudaStreamSynchronize(stream_.get()), "upload the master key");
      startWatching();
    }
    wipeSecrets();
  }

  const char* name() const override { return "cuda"; }
  std::string device() const override {
    return fmt::format("{}{}", properties_.name, isResident_ ? "" : ", shared");
  }
  uint32_t slotCount() const override { return kSlots; }
  VaultSlot& slot(uint32_t number) override { return rings_.slots[number]; }
  uint32_t itemsPerJob(VaultOperation /*operation*/) const override { return 512; }

  void start(uint32_t number, VaultOperation operation, uint32_t count) override {
    if (count > kSlotItems) fail(PXC_ERROR_LIMIT, "a job has up to {} items, not {}", kSlotItems, count);
    Job& job = jobs_.at(number);
    planTasks(operation, number, {slot(number).items, count}, job.tasks);
    job.unfinished = nextTicket_.fetch_add(static_cast<uint32_t>(job.tasks.size()));
    job.end = job.unfinished;
    for (const uint32_t task : job.tasks) {
      // Only a task that has outlasted a whole ring of others is waited for.
      while (!isFinished(job.end - kRingSize)) checkAlive();
      PostedTask& entry = rings_.posted[job.end++ % kRingSize];
      entry.nonceHint = nonceHintFor(Task::unpacked(task), slot(number));
      shared(entry.task).store(uint64_t{job.end} << 32 | task, std::memory_order_release);
    }
    if (isResident_ || job.tasks.empty()) return;
    check(launchOnDemand(&rings_, deviceState(), job.unfinished, job.end - job.unfinished, launches_++,
                         jobStreams_[number].get()),
          "start the vault's kernel");
  }

  bool isDone(uint32_t number) override {
    Job& job = jobs_.at(number);
    while (job.unfinished != job.end && isFinished(job.unfinished)) ++job.unfinished;
    return job.unfinished == job.end;
  }

  void checkAlive() const override {
    const cudaError_t state = state_.load(std::memory_order_relaxed);
    if (state == cudaErrorNotReady) return;
    fail(PXC_ERROR_DEVICE, "the GPU was lost, and the master key with it: {}",
         state == cudaSuccess ? "the watchdog ended its kernel because this process was suspended"
                              : cudaGetErrorString(state));
  }

  void holdWatchdog(bool isHeld) override { shared(rings_.isWatchdogHeld).store(isHeld ? 1 : 0); }

  Bytes deviceMemory() const {
    Bytes copy(device_.size());
    const Stream stream = makeIndependentStream();
    check(cudaMemcpyAsync(copy.data(), deviceState(), copy.size(), cudaMemcpyDeviceToHost, stream.get()),
          "read device memory");
    check(cudaStreamSynchronize(stream.get()), "read device memory");
    return copy;
  }

 private:
  struct alignas(64) Job {
    std::vector<uint32_t> tasks;
    uint32_t unfinished = 0;
    uint32_t end = 0;
  };

  DeviceState* deviceState() const { return pointerTo<DeviceState>(device_.memory()); }
  MutableBytes secrets() { return {reinterpret_cast<uint8_t*>(rings_.secrets), sizeof rings_.secrets}; }
  void wipeSecrets() { wipe(secrets()); }

  void startResident(std::chrono::nanoseconds watchdogTimeout) {
    const auto blocks = std::min(static_cast<uint32_t>(properties_.multiProcessorCount), kMaxBlocks);
    check(launchResident(&rings_, deviceState(), blocks, watchdogTimeout.count(), stream_.get()),
          "start the vault's kernel");
    startWatching();
    const auto deadline = std::chrono::steady_clock::now() + kMaxStart;
    for (uint32_t& started : std::span(rings_.started, blocks)) {
      for (; shared(started).load() == 0; std::this_thread::sleep_for(100us)) {
        checkAlive();
        if (std::chrono::steady_clock::now() > deadline)
          fail(PXC_ERROR_DEVICE, "the vault's kernel did not get the whole GPU; stop whatever shares it");
      }
    }
  }

  void startWatching() {
    watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
  }

  // A later ticket may have overwritten this one's ring entry by now.
  bool isFinished(uint32_t ticket) {
    const uint32_t latest = shared(rings_.finished[ticket % kRingSize]).load(std::memory_order_acquire);
    return static_cast<int32_t>(latest - (ticket + 1)) >= 0;
  }

  void watch(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    while (!stop.stop_requested() && state_ == cudaErrorNotReady) {
      shared(rings_.heartbeat).fetch_add(1);
      // A fault in any stream is reported for all of them.
      const cudaError_t state = cudaStreamQuery(stream_.get());
      if (isResident_ || state != cudaSuccess) state_ = state;
      pause_.wait_for(lock, stop, kHeartbeat, [] { return false; });
    }
  }

  bool isResident_;
  cudaDeviceProp properties_{};
  Stream stream_ = makeIndependentStream();
  std::vector<Stream> jobStreams_;  // one for each slot, unless the kernel is resident
  PinnedBuffer pinned_{sizeof(HostRings)};
  DeviceBuffer device_{sizeof(DeviceState)};
  HostRings& rings_ = *reinterpret_cast<HostRings*>(pinned_.staging().host.data());
  std::array<Job, kSlots> jobs_;
  alignas(64) std::atomic<uint32_t> nextTicket_ = 0;
  std::atomic<uint64_t> launches_ = 0;
  alignas(64) std::atomic<cudaError_t> state_ = cudaErrorNotReady;
  std::condition_variable_any pause_;  // a member, since constructing one can throw
  std::jthread watcher_;
};

}  // namespace

std::unique_ptr<VaultEngine> startVault(const VaultKeys& keys, GpuUse use,
                                        std::chrono::seconds watchdogTimeout) {
  if (keys.master.size() != kMasterKeySize ||
      (!keys.nextMaster.empty() && keys.nextMaster.size() != kMasterKeySize))
    fail(PXC_ERROR_KEY_SIZE, "a master key has {} bytes", kMasterKeySize);
  // Code that is loaded lazily would wait behind the resident kernel for ever.
  // NOLINTBEGIN(concurrency-mt-unsafe): CUDA has no other way to be told
  setenv("CUDA_MODULE_LOADING", "EAGER", 1);
  // A job is too small to fill the GPU, and streams that share a connection run one after another.
  if (use == GpuUse::Shared) setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
  // NOLINTEND(concurrency-mt-unsafe)
  countDevices();
  auto engine = std::make_unique<CudaEngine>(use);
  // This comes after the allocations, since a kernel that fails to load on a full device can never be
  // launched.
  checkKernel();
  engine->launch(keys, watchdogTimeout);
  return engine;
}

Bytes deviceMemoryOf(const VaultEngine& engine) {
  return dynamic_cast<const CudaEngine&>(engine).deviceMemory();
}

}  // namespace pxc::cuda
