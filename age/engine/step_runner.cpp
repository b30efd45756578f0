#include "age/engine/step_runner.h"

#include <atomic>
#include <chrono>

namespace pxc::age {
size_t kMaxThreads = 16;
namespace {

constexpr auto kProgressInterval = std::chrono::milliseconds(50);
// A source may spend its time waiting for a disk or a network.
constexpr size_t kMinThreads = 4;

}  // namespace

class StepRunner::Call {
 public:
  Call(SharedBackend shared, Pool& pool, const Task& task) : shared_(shared), pool_(pool), task_(task) {}

  std::optional<uint64_t> run() {
    const size_t threads = task_.isInOrder ? 1 : pool_.slots.size();
    try {
      pool_.workers.run(threads, task_.steps.size(), {std::bind_front(&Call::runStep, this)});
    } catch (...) {
      // The caller may free its memory as soon as it sees the failure.
      finish(true);
      throw;
    }
    finish(!task_.leavesWorkQueued);
    if (failure_) std::rethrow_exception(failure_);
    if (failedChunk_ != kNone) return failedChunk_;
    if (task_.progress) task_.progress(task_.size, task_.size);
    return std::nullopt;
  }

 private:
  static constexpr uint64_t kNone = UINT64_MAX;

  void runStep(size_t worker, size_t number) {
    if (failedChunk_ != kNone) return;
    WorkerSlots& own = pool_.slots[worker];
    const size_t index = own.next++ % own.slots.size();
    if (!own.slots[index]) own.slots[index].emplace(shared_);
    collect(own, index);
    own.areInUse[index] = true;
    task_.run(task_.steps[number], *own.slots[index]);
    const double fraction = static_cast<double>(++doneSteps_) / static_cast<double>(task_.steps.size());
    if (worker != 0 || !task_.progress || std::chrono::steady_clock::now() < nextProgress_) return;
    task_.progress(static_cast<uint64_t>(fraction * static_cast<double>(task_.size)), task_.size);
    nextProgress_ = std::chrono::steady_clock::now() + kProgressInterval;
  }

  // An earlier call may have left work in the slot, whose verdict is not this call's.
  void collect(WorkerSlots& own, size_t index) {
    const std::optional<uint64_t> failed = own.slots[index]->wait();
    if (!failed || !own.areInUse[index] || task_.leavesWorkQueued) return;
    for (uint64_t known = failedChunk_;
         *failed < known && !failedChunk_.compare_exchange_weak(known, *failed);) {
    }
  }

  void finish(bool waits) noexcept {
    for (WorkerSlots& own : pool_.slots) {
      for (size_t i = 0; i < own.slots.size(); ++i) {
        try {
          if (own.areInUse[i]) own.slots[i]->wipeScratch();
          if (own.areInUse[i] && waits) collect(own, i);
        } catch (...) {
          failure_ = std::current_exception();
        }
      }
      own.areInUse = {};
      own.next = 0;
    }
  }

  SharedBackend shared_;
  Pool& pool_;
  const Task& task_;
  std::atomic<size_t> doneSteps_ = 0;
  std::atomic<uint64_t> failedChunk_ = kNone;
  std::chrono::steady_clock::time_point nextProgress_{};
  std::exception_ptr failure_;
};

std::unique_ptr<StepRunner::Pool> StepRunner::takePool() {
  const std::lock_guard lock(shared_.mutex);
  if (!idle_.empty()) {
    std::unique_ptr<Pool> pool = std::move(idle_.back());
    idle_.pop_back();
    return pool;
  }
  auto pool = std::make_unique<Pool>();
  pool->slots = std::vector<WorkerSlots>(
      getenv("THREADS") ? atoi(getenv("THREADS")) : std::clamp(usableCores(), kMinThreads, kMaxThreads));
  if (!isTested_) pool->slots[0].slots[0].emplace(shared_).selfTest();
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
