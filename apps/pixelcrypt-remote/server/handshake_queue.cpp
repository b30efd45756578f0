#include "apps/pixelcrypt-remote/server/handshake_queue.h"

#include <algorithm>
#include <map>

#include "apps/common/terminal.h"

namespace pxc::remote {
namespace {

// So that a flood of connections leaves time for the viewers, and a handshake time to finish.
constexpr int kAcceptedAtOnce = 4;
// After a burst of ten, refusals are reported this seldom.
constexpr auto kReportInterval = std::chrono::seconds(6);

}  // namespace

std::vector<pollfd> Doorway::awaited() const {
  std::vector<pollfd> descriptors = {{listener_.descriptor(), POLLIN}};
  for (const Arrival& arrival : waiting_) descriptors.push_back(arrival.link.awaited());
  return descriptors;
}

void Doorway::report(const Address& peer, std::string_view reason) {
  const Clock::time_point now = Clock::now();
  if (reportsUntil_ > now + 9 * kReportInterval) return;
  reportsUntil_ = std::max(reportsUntil_, now) + kReportInterval;
  app::say(fmt::format("refused {}: {}", peer.name(), reason));
}

// Drops the oldest of the host that has the most, so that one host cannot keep the others out.
void Doorway::makeRoom() {
  std::map<std::string, int> counts;
  for (const Arrival& arrival : waiting_) ++counts[arrival.peer.host()];
  const auto dropped = std::ranges::max_element(
      waiting_, {}, [&](const Arrival& arrival) { return counts[arrival.peer.host()]; });
  report(dropped->peer, "too many connections are waiting");
  waiting_.erase(dropped);
}

std::list<Arrival> Doorway::admit() {
  for (int count = 0; count < kAcceptedAtOnce; ++count) {
    Address peer;
    std::optional<File> socket = acceptFrom(listener_, peer);
    if (!socket) break;
    if (waiting_.size() == kMaxWaiting) makeRoom();
    waiting_.push_back({Link(tls_, std::move(*socket)), peer});
  }

  std::list<Arrival> admitted;
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    const auto arrival = next++;
    try {
      if (arrival->link.shakeHands()) admitted.splice(admitted.end(), waiting_, arrival);
    } catch (const Error& error) {
      report(arrival->peer, error.what());
      waiting_.erase(arrival);
    }
  }
  return admitted;
}

}  // namespace pxc::remote
