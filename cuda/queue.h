// A serial queue of work on a device. All of the work shares the scratch memory, so each submission follows
// the last, whichever stream that was on. The queue's context must be current.
#pragma once

#include <optional>
#include <set>

#include "cuda/runtime.h"
#include "cuda/schedule.h"

namespace pxc::cuda {

class Queue {
 public:
  explicit Queue(const GpuConfig& gpu);

  // `action` takes the stream, which is the queue's own if the caller's is null.
  template <typename Action>
  void enqueue(void* callersStream, bool wait, Action action) {
    auto* stream = callersStream != nullptr ? static_cast<cudaStream_t>(callersStream) : stream_.get();
    if (unfinished_) check(cudaStreamWaitEvent(stream, latestWork_.get(), 0), "order the streams");
    followSideWork(stream);
    try {
      action(stream);
    } catch (...) {
      cudaStreamSynchronize(stream);  // or a kernel could write to memory after it has been wiped
      throw;
    }
    check(wait ? cudaStreamSynchronize(stream) : cudaEventRecord(latestWork_.get(), stream),
          "finish its work");
    unfinished_ = !wait;
  }

  // Has all later work follow an event on another stream, at no cost until there is such work.
  void addSideWork(cudaEvent_t done) { sideWork_.insert(done); }
  void forgetSideWork(cudaEvent_t done) { sideWork_.erase(done); }

  // Waits for all the work that has been queued.
  void wait();
  // Throws if the device is known to be lost. It does not wait, and any thread may call it.
  void checkAlive() const;
  // Queues the pieces, and waits if `wait` is set. Work that must be waited for is followed by
  // `takeOutcomes`, once it has ended and before any other work starts.
  void start(const Work& work, std::span<const Piece> pieces, Memory keys, Memory streamStates, bool wait);
  void takeOutcomes(std::span<Piece> pieces) const;

 private:
  void followSideWork(cudaStream_t stream);
  void reserveScratch(uint64_t size);
  MutableBytes hostScratch(const Work& work, uint64_t size);

  GpuConfig gpu_;
  Stream stream_;
  Event latestWork_;
  bool unfinished_ = false;
  std::set<cudaEvent_t> sideWork_;
  Plan plan_;
  Schedule schedule_;
  Bytes records_;
  std::optional<DeviceBuffer> scratch_;
  std::optional<PinnedBuffer> pinnedRecords_;
  std::optional<PinnedBuffer> outcomes_;
};

}  // namespace pxc::cuda
