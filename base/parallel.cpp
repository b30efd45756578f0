#include "base/parallel.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "base/blocked_signals.h"
#include "base/error.h"

namespace pxc {
namespace {

class JobQueue {
 public:
  JobQueue(size_t count, std::span<const Job> stages) : count_(count), stages_(stages) {}

  void work(size_t worker) {
    for (size_t job = next_++; job < count_ * stages_.size(); job = next_++) {
      // Spinning is cheaper than sleeping: the earlier stage's jobs have all been taken, and are short.
      while (finished_ < job / count_ * count_) std::this_thread::yield();
      try {
        if (job < firstFailed_) stages_[job / count_](worker, job % count_);
      } catch (...) {
        keepFailure(job);
      }
      ++finished_;
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void keepFailure(size_t job) {
    const std::lock_guard lock(mutex_);
    if (job > firstFailed_) return;
    firstFailed_ = job;
    failure_ = std::current_exception();
  }

  size_t count_;
  std::span<const Job> stages_;
  std::atomic<size_t> next_ = 0;
  std::atomic<size_t> finished_ = 0;
  std::atomic<size_t> firstFailed_ = SIZE_MAX;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace

class Workers::Threads {
 public:
  void share(JobQueue& queue, size_t workers) {
    bestEffort([&] { startUpTo(workers - 1); });
    {
      const std::lock_guard lock(mutex_);
      queue_ = &queue;
      workers_ = workers;
      ++runs_;
    }
    started_.notify_all();
    queue.work(0);
    std::unique_lock lock(mutex_);
    queue_ = nullptr;
    finished_.wait(lock, [&] { return busy_ == 0; });
  }

 private:
  void startUpTo(size_t count) {
    if (threads_.size() >= count) return;
    const BlockedSignals blocked;
    while (threads_.size() < count)
      threads_.emplace_back(
          [this, worker = threads_.size() + 1](const std::stop_token& stop) { serve(stop, worker); });
  }

  void serve(const std::stop_token& stop, size_t worker) {
    std::unique_lock lock(mutex_);
    for (uint64_t seen = 0; started_.wait(lock, stop, [&] { return runs_ != seen; });) {
      seen = runs_;
      JobQueue* queue = queue_;
      if (queue == nullptr || worker >= workers_) continue;
      ++busy_;
      lock.unlock();
      queue->work(worker);
      lock.lock();
      if (--busy_ == 0) finished_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any started_;
  std::condition_variable finished_;
  JobQueue* queue_ = nullptr;
  size_t workers_ = 0;
  uint64_t runs_ = 0;
  size_t busy_ = 0;
  std::vector<std::jthread> threads_;
};

size_t usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

size_t maxWorkers() { return std::clamp<size_t>(usableCores(), 2, 12); }

Workers::Workers() = default;

Workers::~Workers() {
  // A forked child has none of the threads, so it must not join them.
  if (threads_ && process_ != getpid()) std::ignore = threads_.release();
}

void Workers::run(size_t workers, size_t count, std::initializer_list<Job> stages) {
  JobQueue queue(count, stages);
  if (std::min(workers, count) > 1) {
    if (!threads_) {
      threads_ = std::make_unique<Threads>();
      process_ = getpid();
    }
    threads_->share(queue, std::min(workers, count));
  } else {
    queue.work(0);
  }
  queue.rethrow();
}

}  // namespace pxc
