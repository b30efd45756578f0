#pragma once

#include <chrono>
#include <optional>

namespace pxc::player {

constexpr int64_t kSecond = 1000000;

inline int64_t steadyMicroseconds() {
  return std::chrono::duration_cast<std::chrono::microseconds>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

// The playback position, in microseconds.
class Clock {
 public:
  int64_t now() const { return position_ + (runningSince_ ? steadyMicroseconds() - *runningSince_ : 0); }
  bool isRunning() const { return runningSince_.has_value(); }

  void start() { runningSince_ = steadyMicroseconds(); }
  void stopAt(int64_t position) {
    position_ = position;
    runningSince_.reset();
  }
  // The audio device's clock is the master, but it reports in jumps, so this clock converges on it gradually.
  void follow(int64_t heard) { position_ += (heard - now()) / 16; }

 private:
  int64_t position_ = 0;
  std::optional<int64_t> runningSince_;
};

}  // namespace pxc::player
