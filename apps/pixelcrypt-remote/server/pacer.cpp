#include "apps/pixelcrypt-remote/server/pacer.h"

#include <algorithm>

#include "base/error.h"

namespace pxc::remote {
namespace {

using Seconds = std::chrono::duration<double>;

// A few TCP segments often come together, whatever the link's rate.
constexpr size_t kMinTimedBytes = 3000;
// Frames stay large enough to be timed, or a link that gets faster would not be noticed.
constexpr double kMinBudget = 2 * kMinTimedBytes;
// Their median passes over a lost segment, and a moment when either end was kept from running.
constexpr size_t kSampleCount = 7;
// The link is left idle for a part of the time, so that any queue drains.
constexpr double kMaxLoad = 0.9;
// The least of this many round trips is taken to have met no queue.
constexpr size_t kRoundTripCount = 32;
constexpr auto kMaxBacklog = std::chrono::seconds(1);

}  // namespace

void Pacer::occupy(size_t bytes, Clock::time_point now) {
  const Seconds time =
      std::min<Seconds>(Seconds(static_cast<double>(bytes) * secondsPerByte_ / kMaxLoad), kMaxBacklog);
  freeAt_ =
      std::min(std::max(freeAt_, now) + std::chrono::duration_cast<Clock::duration>(time), now + kMaxBacklog);
}

// Only an acknowledgement corrects the rate, so audio alone must not keep every frame back.
void Pacer::noteAudio(size_t bytes, Clock::time_point now) {
  if (!inFlight_.empty()) occupy(bytes, now);
}

void Pacer::noteMessage(size_t bytes, bool isSmall, Clock::time_point now) {
  inFlight_.push_back({now, bytes, isSmall});
  occupy(bytes, now);
}

void Pacer::noteDone(const std::optional<Receipt>& receipt, Clock::time_point now) {
  if (inFlight_.empty()) fail(PXC_ERROR_FORMAT, "the viewer acknowledged a message that was not sent");
  const Sent sent = inFlight_.front();
  inFlight_.pop_front();
  if (inFlight_.empty()) freeAt_ = std::min(freeAt_, now);
  if (!receipt) return;
  noteRoundTrip(
      now - sent.time -
      std::chrono::microseconds(int64_t{receipt->arrival.microseconds} + receipt->heldMicroseconds));
  if (sent.bytes >= kMinTimedBytes) noteArrival(receipt->arrival);
}

void Pacer::noteRoundTrip(Clock::duration time) {
  roundTrips_.push_back(time);
  if (roundTrips_.size() > kRoundTripCount) roundTrips_.pop_front();
  window_ = std::clamp<ptrdiff_t>(kMinWindow - 1 + std::ranges::min(roundTrips_) / kFrameTime, kMinWindow,
                                  kMaxWindow);
}

void Pacer::noteArrival(Arrival arrival) {
  // A viewer that hardly had to wait is slower than the link, and a lower quality would gain it little.
  samples_.push_back(arrival.bytes < kMinTimedBytes ? 0 : 1e-6 * arrival.microseconds / arrival.bytes);
  if (samples_.size() > kSampleCount) samples_.pop_front();
  std::vector<double> sorted(samples_.begin(), samples_.end());
  std::ranges::sort(sorted);
  secondsPerByte_ = sorted[sorted.size() / 2];
}

ptrdiff_t Pacer::countInFlight(bool isSmall) const {
  return std::ranges::count(inFlight_, isSmall, &Sent::isSmall);
}

uint64_t Pacer::budget(Clock::time_point now) const {
  if (now < freeAt_ || countInFlight(false) >= window_) return 0;
  if (secondsPerByte_ == 0) return UINT64_MAX;
  return static_cast<uint64_t>(std::max(Seconds(kFrameTime).count() / secondsPerByte_, kMinBudget));
}

bool Pacer::hasRoomForSmall() const { return countInFlight(true) < window_; }

bool Pacer::isStalled(Clock::time_point now) const {
  return !inFlight_.empty() && now - inFlight_.front().time > kMaxBacklog;
}

}  // namespace pxc::remote
