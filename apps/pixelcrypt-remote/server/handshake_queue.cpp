#include "apps/pixelcrypt-remote/server/handshake_queue.h"

#include <algorithm>
#include <map>

#include "apps/common/terminal.h"

namespace pxc::remote {
namespace {

// Accepts are limited so that a flood of connections leaves time to serve the viewers and to finish
// handshakes.
constexpr int kAcceptedAtOnce = 4;
constexpr int kLoginRecordsAtOnce = 4;
// After a burst of ten, refusals are reported at most once in this interval.
constexpr auto kReportInterval = std::chrono::seconds(6);

}  // namespace

std::vector<pollfd> HandshakeQueue::awaited() const {
  std::vector<pollfd> descriptors = {{listener_.descriptor(), POLLIN}};
  for (const IncomingLink& incoming : waiting_) descriptors.push_back(incoming.link.awaited());
  return descriptors;
}

void HandshakeQueue::report(const Address& peer, std::string_view reason) {
  const Clock::time_point now = Clock::now();
  if (reportsUntil_ > now + 9 * kReportInterval) return;
  reportsUntil_ = std::max(reportsUntil_, now) + kReportInterval;
  app::say(fmt::format("refused {}: {}", peer.name(), reason));
}

// Drops the oldest connection of the host that has the most, so that one host cannot keep the others out.
void HandshakeQueue::makeRoom() {
  std::map<std::string, int> counts;
  for (const IncomingLink& incoming : waiting_) ++counts[incoming.peer.host()];
  const auto dropped = std::ranges::max_element(
      waiting_, {}, [&](const IncomingLink& incoming) { return counts[incoming.peer.host()]; });
  report(dropped->peer, "too many connections are waiting");
  waiting_.erase(dropped);
}

void HandshakeQueue::takeLogin(IncomingLink& incoming, const Record& record) {
  Link& link = incoming.link;
  users_->refresh();
  if (incoming.challenge) {
    if (!users_->lists(incoming.challenge->recipient()))
      fail(PXC_ERROR_WRONG_KEY, "it was removed during its login");
    if (!incoming.challenge->isAnsweredBy(record)) fail(PXC_ERROR_WRONG_KEY, "it failed its login challenge");
    return link.noteLogin();
  }
  if (record.kind != RecordKind::Login) fail(PXC_ERROR_WRONG_KEY, "it did not log in");
  const std::vector<age::Recipient> offered = recipientsIn(record);
  const auto user =
      std::ranges::find_if(offered, [&](const age::Recipient& one) { return users_->lists(one); });
  if (user != offered.end())
    return link.send(incoming.challenge.emplace(*user, link.channelBinding()).record());
  link.sendLast(RecordKind::Refused);
  fail(PXC_ERROR_WRONG_KEY, "{} is not in the recipients file", age::textOf(offered.front()));
}

// Returns true once the viewer is authenticated.
bool HandshakeQueue::advance(IncomingLink& incoming) {
  Link& link = incoming.link;
  if (!link.handshake()) return false;
  for (int count = 0; count < kLoginRecordsAtOnce && link.needsLogin(); ++count) {
    const std::optional<Record> record = link.receive();
    if (!record) break;
    if (record->kind != RecordKind::Ping) takeLogin(incoming, *record);
  }
  link.flush();
  return !link.needsLogin();
}

std::list<IncomingLink> HandshakeQueue::admit() {
  for (int count = 0; count < kAcceptedAtOnce; ++count) {
    Address peer;
    std::optional<File> socket = acceptFrom(listener_, peer);
    if (!socket) break;
    if (waiting_.size() == kMaxWaiting) makeRoom();
    waiting_.push_back({Link(tls_, std::move(*socket)), peer});
  }

  std::list<IncomingLink> admitted;
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    const auto incoming = next++;
    try {
      if (advance(*incoming)) admitted.splice(admitted.end(), waiting_, incoming);
    } catch (const Error& error) {
      report(incoming->peer, error.what());
      waiting_.erase(incoming);
    }
  }
  return admitted;
}

}  // namespace pxc::remote
