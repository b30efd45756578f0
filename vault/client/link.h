// One connection to one run of the daemon, with its ring. It is thread-safe.
#pragma once

#include <condition_variable>
#include <mutex>

#include "base/owned.h"
#include "vault/protocol/protocol.h"

namespace pxc::vault {

class Link : public NonCopyable {
 public:
  enum class Wait { Answered, Lost, TimedOut };

  Link(File socket, File doorbell, MappedRing ring, const Welcome& welcome);
  ~Link() override;

  int socket() const { return socket_.descriptor(); }
  const Welcome& welcome() const { return welcome_; }
  RingSlot& slot(uint32_t number) { return ring_->slots.at(number); }

  // Once a wait has failed, the daemon may still write to that slot, so the link hands out no more.
  bool isRetired() const { return retired_; }
  // Returns no slot at the deadline, or once the link is retired. To rule out deadlock, only a thread that
  // holds no slot may wait.
  std::optional<uint32_t> acquire(Clock::time_point deadline);
  // Does not wait, and leaves a free slot for each thread that is waiting for its first.
  std::optional<uint32_t> acquireAnother();
  void release(uint32_t number);

  void submit(uint32_t number);
  // Spins for `busy` before it sleeps.
  Wait await(uint32_t number, Clock::duration busy, Clock::time_point deadline);
  // True if the daemon had not taken the request, and so never will.
  bool withdraw(uint32_t number);
  // Returns an answered slot's error message, made safe to print.
  std::string reason(uint32_t number);

 private:
  uint32_t takeFreeSlot();
  void retire();
  bool hasHungUp() const;

  File socket_;
  File doorbell_;
  MappedRing ring_;
  Welcome welcome_;
  std::atomic<bool> retired_ = false;
  std::mutex mutex_;
  std::condition_variable freed_;
  uint64_t free_ = UINT64_MAX;
  size_t waiters_ = 0;
};

}  // namespace pxc::vault
