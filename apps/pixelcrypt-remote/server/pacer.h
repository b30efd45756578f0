// Times one viewer's frames, and sizes them to its link, so that a key's echo finds no queue before it.
#pragma once

#include <deque>

#include "apps/pixelcrypt-remote/link/records.h"
#include "apps/pixelcrypt-remote/link/socket.h"

namespace pxc::remote {

class Pacer {
 public:
  // An echo may wait behind one frame, so a frame should take no longer than this on the link.
  static constexpr auto kFrameTime = std::chrono::milliseconds(25);

  void noteAudio(size_t bytes, Clock::time_point now);
  void noteMessage(size_t bytes, bool isSmall, Clock::time_point now);
  // Throws if no message is in flight.
  void noteDone(const std::optional<Receipt>& receipt, Clock::time_point now);

  // Returns how many bytes a frame may take now, or 0 if it must wait.
  uint64_t budget(Clock::time_point now) const;
  // Small messages may go while frames wait.
  bool hasRoomForSmall() const;
  // Returns when the link will have carried all that was sent.
  Clock::time_point freeAt() const { return freeAt_; }
  bool isStalled(Clock::time_point now) const;

 private:
  // One frame is drawn, one waits and one travels. A long link holds more.
  static constexpr ptrdiff_t kMinWindow = 3;
  static constexpr ptrdiff_t kMaxWindow = 8;

  struct Sent {
    Clock::time_point time;
    size_t bytes;
    bool isSmall;
  };

  void occupy(size_t bytes, Clock::time_point now);
  void noteRoundTrip(Clock::duration time);
  void noteArrival(Arrival arrival);
  ptrdiff_t countInFlight(bool isSmall) const;

  std::deque<Sent> inFlight_;
  std::deque<double> samples_;  // the latest measurements of secondsPerByte_
  double secondsPerByte_ = 0;
  std::deque<Clock::duration> roundTrips_;
  ptrdiff_t window_ = kMinWindow;
  Clock::time_point freeAt_;
};

}  // namespace pxc::remote
