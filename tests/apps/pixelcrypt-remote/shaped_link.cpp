#include "tests/apps/pixelcrypt-remote/shaped_link.h"

#include <algorithm>
#include <deque>

namespace pxc::test {
namespace {

using remote::Clock;

constexpr size_t kSegmentSize = 1448;
// Each segment also carries Ethernet, IP and TCP headers.
constexpr size_t kSegmentOverhead = 66;
constexpr auto kIdleWait = std::chrono::milliseconds(20);

class Direction {
 public:
  Direction(const File& from, const File& to) : from_(from.descriptor()), to_(to.descriptor()) {}

  // Returns false once the sender has closed and all that it sent has arrived.
  bool step(double bitsPerSecond, Clock::duration delay) {
    const Clock::time_point now = Clock::now();
    for (Bytes segment(kSegmentSize); isOpen_;) {
      const ssize_t count = recv(from_, segment.data(), segment.size(), 0);
      isOpen_ = count > 0 || (count < 0 && errno == EAGAIN);
      if (count <= 0) break;
      const std::chrono::duration<double> onWire(8.0 * static_cast<double>(count + kSegmentOverhead) /
                                                 bitsPerSecond);
      busyUntil_ = std::max(busyUntil_, now) + std::chrono::duration_cast<Clock::duration>(onWire);
      queue_.push_back({busyUntil_ + delay, {segment.begin(), segment.begin() + count}});
    }
    while (!queue_.empty() && queue_.front().due <= now) {
      Bytes& bytes = queue_.front().bytes;
      const ssize_t count = send(to_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (count < 0) return errno == EAGAIN;
      delivered += count;
      bytes.erase(bytes.begin(), bytes.begin() + count);
      if (bytes.empty()) queue_.pop_front();
    }
    return isOpen_ || !queue_.empty();
  }

  pollfd awaited() const { return {isOpen_ ? from_ : -1, POLLIN}; }
  Clock::duration maxWait() const {
    if (queue_.empty()) return kIdleWait;
    return std::clamp<Clock::duration>(queue_.front().due - Clock::now(), std::chrono::microseconds(1),
                                       kIdleWait);
  }

  uint64_t delivered = 0;

 private:
  struct Segment {
    Clock::time_point due;
    Bytes bytes;
  };

  int from_;
  int to_;
  bool isOpen_ = true;
  std::deque<Segment> queue_;
  Clock::time_point busyUntil_;
};

}  // namespace

ShapedLink::ShapedLink(const std::string& server, double bitsPerSecond, Clock::duration roundTrip)
    : server_(remote::resolve(server).front()),
      bitsPerSecond_(bitsPerSecond),
      roundTrip_(roundTrip),
      thread_([this](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
          remote::waitFor({{listener_.descriptor(), POLLIN}}, kIdleWait);
          remote::Address peer;
          if (const std::optional<File> viewer = remote::acceptFrom(listener_, peer))
            bestEffort([&] { relay(stop, *viewer); });
        }
      }) {}

void ShapedLink::relay(const std::stop_token& stop, const File& viewer) {
  const File server = remote::startConnecting(server_);
  Direction up(viewer, server);
  Direction down(server, viewer);
  while (!stop.stop_requested() && up.step(bitsPerSecond_, roundTrip_ / 2) &&
         down.step(bitsPerSecond_, roundTrip_ / 2)) {
    bytesToViewer_ += std::exchange(down.delivered, 0);
    remote::waitFor({up.awaited(), down.awaited()}, std::min(up.maxWait(), down.maxWait()));
  }
}

}  // namespace pxc::test
