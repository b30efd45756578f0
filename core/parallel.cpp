#include "core/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "core/error.h"

namespace pxc {
namespace {

class Queue {
 public:
  Queue(size_t count, std::span<const Job> stages) : count_(count), stages_(stages) {}

  void work(size_t worker) {
    for (size_t job = next_++; job < count_ * stages_.size(); job = next_++) {
      // The jobs that it waits for have all been taken, and are short next to a sleep.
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

size_t usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

size_t mostWorkers() { return std::clamp<size_t>(usableCores(), 2, 12); }

void inParallel(size_t workers, size_t count, std::initializer_list<Job> stages) {
  Queue queue(count, stages);
  std::vector<std::jthread> threads;
  bestEffort([&] {
    for (size_t worker = 1; worker < std::min(workers, count); ++worker)
      threads.emplace_back([&queue, worker] { queue.work(worker); });
  });
  queue.work(0);
  threads.clear();
  queue.rethrow();
}

}  // namespace pxc
