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

  // Never waits. The request is of the user, and then the connection, with the fewest in service. If any is
  // left waiting, another worker is woken; so a worker with no room calls this too.
  std::optional<Ticket> take(bool hasRoom);
  bool isOnlyOneAwake() const { return awake_ == 1; }
  // For a worker with nothing in flight. Returns when there may be something to do.
  void sleep();

  void stop();
  bool isStopping() const { return stopping_.load(std::memory_order_relaxed); }
  // Once the workers have ended.
  void refuseAllWaiting(const Error& error);

 private:
  struct Seat {
    std::shared_ptr<Connection> connection;
    bool isWatched = false;
    Clock::time_point lastUsed;
    uint32_t nextSlot = 0;
  };

  void hear(std::span<const epoll_event> events);
  void unwatchThoseUnusedSince(Clock::time_point time);
  bool tryToUnwatch(Seat& seat);
  void wakeAnother();
  std::optional<Ticket> takeFrom(Seat& seat);

  const size_t workers_;
  EventSet doorbells_;
  Flag backlog_;
  Flag stopped_;
  std::atomic<bool> stopping_ = false;

  alignas(128) std::mutex mutex_;
  std::unordered_map<int, Seat> seats_;  // by the doorbell's descriptor
  std::vector<Seat*> watched_;
  std::atomic<size_t> awake_;
  bool isWaking_ = false;
  uint64_t turn_ = 0;
  Clock::time_point nextRound_;
};

}  // namespace pxc::vault
