// Runs steps on many threads, so that the file, the bus and the device all work at once. Its threads and
// slots are kept for later calls, because pinning memory is slow.
#pragma once

#include <deque>

#include "age/engine/slot.h"
#include "base/parallel.h"

namespace pxc::age {

// Takes the bytes that are done, and all the bytes. It stops the work by throwing.
using Progress = std::function<void(uint64_t done, uint64_t total)>;

struct CallOptions {
  void* stream = nullptr;
  Memory verdict{};
  Progress progress{};
};

class StepRunner : public NonCopyable {
 public:
  struct Task {
    std::span<const Step> steps;
    uint64_t size;  // for the progress
    bool isInOrder = false;
    bool leavesWorkQueued = false;  // and so reports no wrong tag
    Progress progress{};
    // It may leave its work queued in the slot.
    std::function<void(const Step&, Slot&)> run{};
  };

  explicit StepRunner(SharedBackend shared) : shared_(shared) {}

  // Any threads may call this at once, without the backend's lock. It returns the number of a chunk whose tag
  // was wrong, and then may have left steps out.
  std::optional<uint64_t> run(const Task& task);
  SharedBackend shared() const { return shared_; }

 private:
  // It has a slot for each thread. They are used in turn, so that the work in each has the longest time to
  // end.
  struct Pool {
    std::deque<std::unique_ptr<Slot>> slots;  // null until first used
    Workers workers{};
  };

  class Call;
  std::unique_ptr<Pool> takePool();

  SharedBackend shared_;
  bool isTested_ = false;
  std::vector<std::unique_ptr<Pool>> idle_;
};

}  // namespace pxc::age
