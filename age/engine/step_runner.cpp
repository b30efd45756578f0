#include "age/engine/step_runner.h"

#include <atomic>
#include <chrono>
#include <future>

namespace pxc::age {
namespace {

constexpr auto kProgressInterval = std::chrono::milliseconds(50);
// Threads also wait for the device, a disk or a network, so there are more of them than cores.
constexpr size_t kThreadsPerCore = 2;
constexpr size_t kMaxThreads = 16;

}  // namespace

class StepRunner::Call {
 public:
  Call(SharedBackend shared, Pool& pool, const Task& task) : shared_(shared), pool_(pool), task_(task) {}

  std::optional<uint64_t> run() {
    std::exception_ptr failure;
    const auto keepingFailure = [&](const std::function<void()>& action) {
      try {
        action();
      } catch (...) {
        if (!failure) failure = std::current_exception();
      }
    };
    keepingFailure([&] {
      if (task_.progress && task_.steps.size() > 1) return runStepsAndReport();
      runSteps();
    });
    for (const std::unique_ptr<Slot>& slot : pool_.slots) {
      if (!slot || !slot->isInUse()) continue;
      // The caller may free its memory as soon as it sees a failure.
      if (failure || !task_.leavesWorkQueued) keepingFailure([&] { collect(*slot); });
      keepingFailure([&] { slot->release(); });
    }
    if (failure) std::rethrow_exception(failure);
    if (failedChunk_ != kNone) return failedChunk_;
    if (task_.progress) task_.progress(task_.size, task_.size);
    return std::nullopt;
  }

 private:
  static constexpr uint64_t kNone = UINT64_MAX;

  void runSteps() {
    pool_.workers.run(task_.isInOrder ? 1 : pool_.slots.size(), task_.steps.size(),
                      {[this](size_t /*worker*/, size_t number) { runStep(number); }});
  }

  // The calling thread takes no step, so that it can report and be interrupted while a source stalls.
  void runStepsAndReport() {
    std::future<void> done = std::async(std::launch::async, &Call::runSteps, this);
    try {
      do {
        const double fraction = static_cast<double>(doneSteps_) / static_cast<double>(task_.steps.size());
        task_.progress(static_cast<uint64_t>(fraction * static_cast<double>(task_.size)), task_.size);
      } while (done.wait_for(kProgressInterval) == std::future_status::timeout);
    } catch (...) {
      isCancelled_ = true;
      done.wait();
      throw;
    }
    done.get();
  }

  void runStep(size_t number) {
    if (failedChunk_ != kNone || isCancelled_) return;
    std::unique_ptr<Slot> slot = takeSlot();
    try {
      if (!slot) slot = std::make_unique<Slot>(shared_);
      collect(*slot);
      task_.run(task_.steps[number], *slot);
    } catch (...) {
      giveBack(std::move(slot));
      throw;
    }
    giveBack(std::move(slot));
    ++doneSteps_;
  }

  std::unique_ptr<Slot> takeSlot() {
    const std::lock_guard lock(mutex_);
    std::unique_ptr<Slot> slot = std::move(pool_.slots.front());
    pool_.slots.pop_front();
    return slot;
  }

  void giveBack(std::unique_ptr<Slot> slot) {
    const std::lock_guard lock(mutex_);
    pool_.slots.push_back(std::move(slot));
  }

  // An earlier call may have left work in the slot, whose verdict is not this call's.
  void collect(Slot& slot) {
    const std::optional<uint64_t> failed = slot.wait();
    if (!failed || !slot.isInUse() || task_.leavesWorkQueued) return;
    const std::lock_guard lock(mutex_);
    failedChunk_ = std::min<uint64_t>(failedChunk_, *failed);
  }

  SharedBackend shared_;
  Pool& pool_;
  const Task& task_;
  std::mutex mutex_;
  std::atomic<size_t> doneSteps_ = 0;
  std::atomic<uint64_t> failedChunk_ = kNone;
  std::atomic<bool> isCancelled_ = false;
};

std::unique_ptr<StepRunner::Pool> StepRunner::takePool() {
  const std::lock_guard lock(shared_.mutex);
  if (!idle_.empty()) {
    std::unique_ptr<Pool> pool = std::move(idle_.back());
    idle_.pop_back();
    return pool;
  }
  auto pool = std::make_unique<Pool>();
  pool->slots.resize(std::min(kThreadsPerCore * usableCores(), kMaxThreads));
  pool->slots.front() = std::make_unique<Slot>(shared_);
  if (!isTested_) pool->slots.front()->selfTest();
  isTested_ = true;
  return pool;
}

std::optional<uint64_t> StepRunner::run(const Task& task) {
  const auto giveBack = [this](Pool* pool) {
    const std::lock_guard lock(shared_.mutex);
    bestEffort([&] { idle_.push_back(std::unique_ptr<Pool>(pool)); });
  };
  const std::unique_ptr<Pool, decltype(giveBack)> pool(takePool().release(), giveBack);
  return Call(shared_, *pool, task).run();
}

}  // namespace pxc::age
