#include "cuda/schedule.h"

#include <algorithm>

#include "cuda/runtime.h"

namespace pxc::cuda {
namespace {

constexpr uint64_t kMaxBulk = 2 * kGiB;
constexpr uint64_t kMaxTask = 16 * kMiB;
// One thread takes some hundredths of a second for this much, well inside a display's watchdog timeout.
constexpr uint64_t kMaxSerialTask = kMiB;

bool hasBulkKernel(Mode mode, const GpuConfig& gpu) {
  if (gpu.scatter != nullptr) return false;
  return isCounterMode(mode) ? bulkSharedMemory(mode == Mode::Gcm) <= gpu.sharedMemory
                             : isChaCha(mode) || mode == Mode::Ecb;
}

cudaError_t startBulk(const Launch& launch, const kernel::Task& task, const kernel::Task* onDevice) {
  if (isCounterMode(launch.mode)) return launchCounterBulk(launch, task);
  return launch.mode == Mode::Ecb ? launchEcbBulk(launch, onDevice) : launchChaChaBulk(launch, onDevice);
}

auto* taskLauncherFor(const Launch& launch) {
  if (launch.gpu.scatter != nullptr) return launchScatterTasks;
  if (isCounterMode(launch.mode)) return launchCounterTasks;
  if (isChaCha(launch.mode)) return launchChaChaTasks;
  return launch.mode == Mode::Cbc && !launch.decrypting ? launchSerialTasks : launchBlockTasks;
}

}  // namespace

void Schedule::assign(Plan& plan, const GpuConfig& gpu) {
  messageCount_ = static_cast<uint32_t>(plan.messages.size());
  tasks_.clear();
  waveSizes_.clear();
  if (hasBulkKernel(plan.mode, gpu)) takeBulk(plan);
  bulkCount_ = tasks_.size();
  const auto take = [this](const Span& span) { tasks_.push_back(span.task()); };
  if (!plan.isSerial()) {
    plan.cutTasks(
        plan.taskSize(uint64_t{gpu.multiprocessors} * tuning::kTaskWarps, tuning::kMinTask, kMaxTask), take);
    if (tasks_.size() > bulkCount_) waveSizes_.push_back(static_cast<uint32_t>(tasks_.size() - bulkCount_));
    return;
  }
  for (const std::vector<Span>& wave : plan.takeWaves(kMaxSerialTask)) {
    std::ranges::for_each(wave, take);
    waveSizes_.push_back(static_cast<uint32_t>(wave.size()));
  }
}

void Schedule::takeBulk(Plan& plan) {
  const uint64_t minBulk = plan.messages.size() == 1 ? tuning::kMinLoneBulk : tuning::kMinBulk;
  for (Span& span : plan.spans) {
    if (!span.output || (span.input.offset | span.output.offset) % kAesBlockSize != 0) continue;
    while (span.size >= minBulk)
      tasks_.push_back(span.takeFront(std::min(kMaxBulk, span.size / kBulkUnit * kBulkUnit)).task());
  }
}

void Schedule::start(const Launch& launch, const kernel::Task* onDevice) const {
  for (size_t i = 0; i < bulkCount_; ++i, ++onDevice)
    check(startBulk(launch, tasks_[i], onDevice), "start the cipher");
  for (const uint32_t size : waveSizes_) {
    check(taskLauncherFor(launch)(launch, onDevice, size), "start the cipher");
    onDevice += size;
  }
  if (launch.mode == Mode::Gcm) check(launchGcmOutcomes(launch, messageCount_), "make the tags");
  if (launch.mode == Mode::ChaCha20Poly1305)
    check(launchPolyOutcomes(launch, messageCount_), "make the tags");
}

}  // namespace pxc::cuda
