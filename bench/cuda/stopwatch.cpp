#include "bench/cuda/stopwatch.h"

#include <cstring>

#include "bench/cuda/stopwatch_kernels.h"
#include "cuda/runtime.h"
#include "engine/aes_schedule.h"

namespace pxc::cuda {
namespace {

template <typename T>
class DeviceArray {
 public:
  explicit DeviceArray(size_t count) : count_(count), buffer_(count * sizeof(T)) {
    check(cudaMemset(get(), 0, buffer_.size()), "clear memory");
  }
  explicit DeviceArray(ByteView bytes) : DeviceArray(bytes.size() / sizeof(T)) {
    check(cudaMemcpy(get(), bytes.data(), buffer_.size(), cudaMemcpyDefault), "copy memory");
  }

  T* get() const { return pointerTo<T>(buffer_.memory()); }
  std::vector<T> read() const {
    std::vector<T> values(count_);
    check(cudaMemcpy(values.data(), get(), buffer_.size(), cudaMemcpyDefault), "finish its work");
    return values;
  }

 private:
  size_t count_;
  DeviceBuffer buffer_;
};

class Experiment {
 public:
  Experiment(const kernel::KeyRecord& key, ByteView input, size_t readingsEach)
      : count_(static_cast<uint32_t>(input.size() / kTrialSize)),
        key_(viewOf(&key, sizeof key)),
        input_(input),
        output_(input.size()),
        cycles_(count_ * readingsEach) {}

  // `launch` takes the trials and the GPU's description.
  template <typename Launcher>
  void run(Launcher launch) const {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0), "describe a device");
    const cudaError_t status =
        launch(Trials{key_.get(), input_.get(), reinterpret_cast<kernel::uvec4*>(output_.get()),
                      cycles_.get(), guesses.get(), sink_.get(), count_, 0},
               GpuConfig{0, static_cast<uint32_t>(properties.multiProcessorCount),
                         properties.sharedMemPerBlockOptin});
    if (status == cudaErrorNotSupported)
      fail(PXC_ERROR_UNSUPPORTED, "the GPU has too little shared memory for this probe");
    check(status, "start a probe");
  }

  Timings timings() const { return {output_.read(), cycles_.read()}; }

  DeviceArray<GuessSums> guesses{kAesBlockSize * 256};

 private:
  uint32_t count_;
  DeviceArray<kernel::KeyRecord> key_;
  DeviceArray<kernel::uvec4> input_;
  DeviceArray<uint8_t> output_;
  DeviceArray<uint32_t> cycles_;
  DeviceArray<uint32_t> sink_{32};
};

kernel::KeyRecord recordOf(ByteView key) {
  AesSchedule schedule{};
  expandAesKey(key, Direction::Encrypt, schedule);
  kernel::KeyRecord record{};
  std::memcpy(&record.roundKeys, schedule.data(), schedule.size());
  return record;
}

}  // namespace

Timings timeEncryption(const TimedAes& aes, ByteView trials) {
  const Experiment experiment(recordOf(aes.key), trials, 1);
  experiment.run(std::bind_front(launchAesProbe, AesProbe::Encryption, aes));
  return experiment.timings();
}

LastRoundTimings timeLastRound(const TimedAes& aes, ByteView trials) {
  const Experiment experiment(recordOf(aes.key), trials, kAesBlockSize);
  experiment.run(std::bind_front(launchAesProbe, AesProbe::LastRound, aes));
  experiment.run(std::bind_front(launchAesProbe, AesProbe::Guesses, aes));
  return {experiment.timings(), experiment.guesses.read()};
}

Timings timeGhash(GhashKind kind, const Block& factor, ByteView trials) {
  kernel::KeyRecord record{};
  std::memcpy(&record.powers, factor.data(), factor.size());
  const Experiment experiment(record, trials, 1);
  experiment.run(std::bind_front(launchGhashProbe, kind));
  return experiment.timings();
}

}  // namespace pxc::cuda
