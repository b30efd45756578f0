#include "vault/daemon/scheduler.h"

#include <bit>
#include <tuple>

namespace pxc::vault {
namespace {

using DoorbellEvents = std::array<epoll_event, 64>;

// The doorbells are polled this often while no worker sleeps on them.
constexpr std::chrono::microseconds kRoundInterval{50};
constexpr std::chrono::milliseconds kWatchTime{20};

auto priorityOf(const Connection& connection) {
  return std::tuple(connection.userShare->inService.load(), connection.userShare->lastServed,
                    connection.share.inService.load(), connection.share.lastServed);
}

}  // namespace

Scheduler::Scheduler(size_t workers) : workers_(workers), awake_(workers) {
  doorbells_.add(backlog_.file(), EPOLLIN | EPOLLET);
  doorbells_.add(stopped_.file(), EPOLLIN);
}

void Scheduler::add(std::shared_ptr<Connection> connection) {
  const std::lock_guard lock(mutex_);
  connection->ring->wantsDoorbell = 1;
  doorbells_.add(connection->doorbell.file(), EPOLLIN | EPOLLET);
  const int descriptor = connection->doorbell.file().descriptor();
  rings_[descriptor].connection = std::move(connection);
}

void Scheduler::remove(const Connection& connection) {
  const std::lock_guard lock(mutex_);
  const auto state = rings_.find(connection.doorbell.file().descriptor());
  if (state == rings_.end()) return;
  std::erase(watched_, &state->second);
  rings_.erase(state);
  doorbells_.remove(connection.doorbell.file());
}

void Scheduler::handleEvents(std::span<const epoll_event> events) {
  for (const epoll_event& event : events) {
    const int descriptor = event.data.fd;
    if (descriptor == backlog_.file().descriptor()) {
      backlog_.lower();
      isWaking_ = false;
    } else if (const auto found = rings_.find(descriptor); found != rings_.end()) {
      RingState& state = found->second;
      state.lastUsed = Clock::now();
      if (!std::exchange(state.isWatched, true)) watched_.push_back(&state);
    }
  }
}

bool Scheduler::tryToUnwatch(RingState& state) {
  const Connection& connection = *state.connection;
  connection.ring->wantsDoorbell = 1;
  if (connection.ring->submitted != 0) return false;
  state.isWatched = false;
  return true;
}

void Scheduler::unwatchThoseUnusedSince(Clock::time_point time) {
  std::erase_if(watched_, [&](RingState* state) {
    return state->lastUsed < time && state->connection->ring->submitted == 0 && tryToUnwatch(*state);
  });
}

void Scheduler::wakeAnother() {
  if (awake_ < workers_ && !std::exchange(isWaking_, true)) backlog_.raise();
}

// Takes the slots round-robin, so that a client's busy slots do not starve its others.
std::optional<Ticket> Scheduler::takeFrom(RingState& state) {
  Connection& connection = *state.connection;
  const uint64_t ahead = std::rotr(connection.waitingSlots(), static_cast<int>(state.nextSlot));
  const uint32_t slot = (state.nextSlot + std::countr_zero(ahead)) % kRingSlots;
  const uint64_t bit = uint64_t{1} << slot;
  connection.share.lastServed = connection.userShare->lastServed = ++sequence_;
  if (ahead == 0 || (connection.ring->submitted.fetch_and(~bit) & bit) == 0) return std::nullopt;
  state.nextSlot = (slot + 1) % kRingSlots;
  return Ticket(state.connection, slot);
}

std::optional<Ticket> Scheduler::take(bool hasFreeSlot) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return std::nullopt;
  const Clock::time_point now = Clock::now();
  if (now >= nextRound_) {
    nextRound_ = now + kRoundInterval;
    DoorbellEvents events;
    if (awake_ == workers_) handleEvents(doorbells_.wait(events, 0));
    unwatchThoseUnusedSince(now - kWatchTime);
  }

  RingState* next = nullptr;
  int waiting = 0;
  for (RingState* state : watched_) {
    const Connection& connection = *state->connection;
    const uint64_t slots = connection.waitingSlots();
    if (slots == 0) continue;
    waiting += std::popcount(slots);
    if (next == nullptr || priorityOf(connection) < priorityOf(*next->connection)) next = state;
  }
  if (waiting > (hasFreeSlot ? 1 : 0)) wakeAnother();
  if (next == nullptr || !hasFreeSlot) return std::nullopt;
  next->lastUsed = now;
  return takeFrom(*next);
}

void Scheduler::sleep() {
  std::unique_lock lock(mutex_);
  if (awake_ == 1) {
    unwatchThoseUnusedSince(Clock::time_point::max());
    if (!watched_.empty()) return;
  }
  --awake_;
  lock.unlock();
  DoorbellEvents events;
  const std::span<const epoll_event> ready = doorbells_.wait(events, -1);
  lock.lock();
  ++awake_;
  handleEvents(ready);
}

void Scheduler::stop() {
  stopping_ = true;
  stopped_.raise();
}

void Scheduler::refuseAllWaiting(const Error& error) {
  const std::lock_guard lock(mutex_);
  for (const auto& [descriptor, state] : rings_) {
    for (uint64_t waiting = state.connection->ring->submitted.exchange(0); waiting != 0;
         waiting &= waiting - 1)
      Ticket(state.connection, std::countr_zero(waiting)).refuse(error);
  }
}

}  // namespace pxc::vault
