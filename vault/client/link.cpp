#include "vault/client/link.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <algorithm>
#include <bit>

#include "vault/protocol/text.h"

namespace pxc::vault {
namespace {

// A daemon that is killed wakes nobody, so a sleeper looks at the socket this often.
constexpr std::chrono::milliseconds kHangUpInterval{20};

}  // namespace

Link::Link(File socket, File doorbell, MappedRing ring, const Welcome& welcome)
    : socket_(std::move(socket)), doorbell_(std::move(doorbell)), ring_(std::move(ring)), welcome_(welcome) {}

// Closing would not end the connection while a forked child has the descriptor.
Link::~Link() { shutdown(socket(), SHUT_RDWR); }

// Takes the lowest free slot, so that few of the ring's pages are ever touched.
uint32_t Link::takeFreeSlot() {
  const uint32_t number = std::countr_zero(free_);
  free_ &= free_ - 1;
  return number;
}

std::optional<uint32_t> Link::acquire(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  ++waiters_;
  freed_.wait_until(lock, deadline, [&] { return free_ != 0 || retired_; });
  --waiters_;
  if (free_ == 0 || retired_) return std::nullopt;
  return takeFreeSlot();
}

std::optional<uint32_t> Link::acquireAnother() {
  const std::lock_guard lock(mutex_);
  if (static_cast<size_t>(std::popcount(free_)) <= waiters_ || retired_) return std::nullopt;
  return takeFreeSlot();
}

void Link::release(uint32_t number) {
  const std::lock_guard lock(mutex_);
  free_ |= uint64_t{1} << number;
  freed_.notify_one();
}

void Link::retire() {
  const std::lock_guard lock(mutex_);
  retired_ = true;
  freed_.notify_all();
}

void Link::submit(uint32_t number) {
  slot(number).state.store(SlotState::Submitted, std::memory_order_relaxed);
  ring_->submitted.fetch_or(uint64_t{1} << number);
  if (ring_->wantsDoorbell == 0 || ring_->wantsDoorbell.exchange(0) == 0) return;
  // Ringing succeeds even if the daemon has gone. The check adds no latency, as the daemon wakes meanwhile.
  if (eventfd_write(doorbell_.descriptor(), 1) != 0 || hasHungUp()) retire();
}

bool Link::hasHungUp() const {
  pollfd watched{socket(), POLLRDHUP};
  return poll(&watched, 1, 0) > 0;
}

Link::Wait Link::await(uint32_t number, Clock::duration busy, Clock::time_point deadline) {
  RingSlot& awaited = slot(number);
  const auto isAnswered = [&] {
    return awaited.state.load(std::memory_order_acquire) == SlotState::Answered;
  };
  const Clock::time_point sleepAt = Clock::now() + busy;
  for (uint32_t iteration = 0; !isAnswered() && Clock::now() < sleepAt; ++iteration) spin(iteration);

  SlotState submitted = SlotState::Submitted;
  awaited.state.compare_exchange_strong(submitted, SlotState::Awaited);
  for (bool suspect = retired_; !isAnswered(); suspect = true) {
    const bool lost = suspect && hasHungUp();
    const Clock::duration left = deadline - Clock::now();
    if (lost || left <= Clock::duration::zero()) {
      if (isAnswered()) break;
      retire();
      return lost ? Wait::Lost : Wait::TimedOut;
    }
    sleepOn(awaited, std::min<Clock::duration>(left, kHangUpInterval));
  }
  return Wait::Answered;
}

bool Link::withdraw(uint32_t number) {
  const uint64_t bit = uint64_t{1} << number;
  return (ring_->submitted.fetch_and(~bit) & bit) != 0;
}

std::string Link::reason(uint32_t number) {
  const auto copy = slot(number).reason;
  std::string text(copy.begin(), std::ranges::find(copy, '\0'));
  makePlain(text);
  return text;
}

}  // namespace pxc::vault
