// Decides whose request is next, and which workers are awake.
//
// Workers that are awake watch the rings that were used lately. Every other ring wants a doorbell, which
// wakes a worker. The last worker to sleep stops watching them all.
#pragma once

#include <mutex>
#include <unordered_map>

#include "vault/daemon/connection.h"
#include "vault/daemon/events.h"

namespace pxc::vault {

class Scheduler : public NonCopyable {
 public:
  explicit Scheduler(size_t workers);

  void add(std::shared_ptr<Connection> connection);
  void remove(const Connection& connection);

  // Never waits. It takes a request from the user, and then the connection, with the fewest in service. If
  // any request is left waiting it wakes another worker, so a worker with no free slot calls this too.
  std::optional<Ticket> take(bool hasFreeSlot);
  bool isOnlyOneAwake() const { return awake_ == 1; }
  // A worker with nothing in flight calls this. It returns when there may be something to do.
  void sleep();

  void stop();
  bool isStopping() const { return stopping_.load(std::memory_order_relaxed); }
  // Call this once the workers have ended.
  void refuseAllWaiting(const Error& error);

 private:
  struct RingState {
    std::shared_ptr<Connection> connection;
    bool isWatched = false;
    Clock::time_point lastUsed;
    uint32_t nextSlot = 0;
  };

  void handleEvents(std::span<const epoll_event> events);
  void unwatchThoseUnusedSince(Clock::time_point time);
  bool tryToUnwatch(RingState& state);
  void wakeAnother();
  std::optional<Ticket> takeFrom(RingState& state);

  const size_t workers_;
  EventSet doorbells_;
  EventFd backlog_;
  EventFd stopped_;
  std::atomic<bool> stopping_ = false;

  alignas(128) std::mutex mutex_;
  std::unordered_map<int, RingState> rings_;  // by the doorbell's descriptor
  std::vector<RingState*> watched_;
  std::atomic<size_t> awake_;
  bool isWaking_ = false;
  uint64_t sequence_ = 0;
  Clock::time_point nextRound_;
};

}  // namespace pxc::vault
