#include "apps/pixelcrypt-remote/viewer/connection.h"

#include "apps/common/terminal.h"

namespace pxc::remote {
namespace {

// The first connection is retried for this long, in case the server was started at the same moment.
constexpr auto kFirstConnectTimeout = std::chrono::seconds(5);
constexpr auto kRetryStep = std::chrono::milliseconds(100);
constexpr size_t kMaxRetrySteps = 20;

}  // namespace

Connection::Connection(const Credentials& credentials, std::string address)
    : credentials_(credentials), name_(std::move(address)), addresses_(resolve(name_)) {}

void Connection::lose(const Error& reason) {
  link_.reset();
  isOpen_ = hasSentLogin_ = false;
  ++failures_;
  const bool givesUp = !hasBeenServed_ && failures_ >= addresses_.size() &&
                       Clock::now() > *firstAttempt_ + kFirstConnectTimeout;
  if (givesUp || reason.status() == PXC_ERROR_WRONG_KEY) {
    fail(reason.status(), "cannot view {}: {}{}", name_, reason.what(),
         reason.status() == PXC_ERROR_IO ? "; check that 'pixelcrypt-remote serve' listens there" : "");
  }
  if (hasBeenServed_ && failures_ == 1)
    app::say(fmt::format("lost {}: {}; reconnecting", name_, reason.what()));
  nextAttempt_ = Clock::now() + kRetryStep * std::min(failures_, kMaxRetrySteps);
}

void Connection::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    lose(error);
  }
}

Error Connection::refusal() const {
  const std::vector<age::Recipient>& mine = credentials_.recipients();
  return {PXC_ERROR_WRONG_KEY,
          fmt::format("the server's recipients file does not list {}",
                      mine.size() == 1 ? age::textOf(mine.front()) : "any of these identities")};
}

bool Connection::logIn() {
  if (!std::exchange(hasSentLogin_, true)) link_->send(loginRecordOf(credentials_.recipients()));
  link_->flush();
  const std::optional<Record> record = link_->receive();
  if (record && record->kind == RecordKind::Refused) throw refusal();
  if (!record || record->kind != RecordKind::Challenge) return false;
  link_->send(
      responseTo(*record, link_->channelBinding(), std::bind_front(&Credentials::fileKeyOf, &credentials_)));
  link_->noteLogin();
  return true;
}

bool Connection::reconnect() {
  if (isOpen_ || Clock::now() < nextAttempt_) return false;
  if (!firstAttempt_) firstAttempt_ = Clock::now();
  attempt([&] {
    if (!link_) link_.emplace(credentials_.tls(), startConnecting(addresses_[failures_ % addresses_.size()]));
    isOpen_ = link_->handshake() && (!link_->needsLogin() || logIn());
  });
  return isOpen_;
}

void Connection::send(const Record& record) {
  if (isOpen_) attempt([&] { link_->send(record); });
}

void Connection::flush() {
  if (isOpen_) attempt([&] { link_->flush(); });
}

std::optional<Record> Connection::receive() {
  std::optional<Record> record;
  if (isOpen_) attempt([&] { record = link_->receive(); });
  if (record && record->kind == RecordKind::Full)
    lose({PXC_ERROR_LIMIT, "the server has reached its limit of viewers; close another viewer"});
  if (record && record->kind == RecordKind::Refused) lose(refusal());
  if (record && record->kind == RecordKind::Message) {
    if (hasBeenServed_ && failures_ > 0) app::say("reconnected to " + name_);
    hasBeenServed_ = true;
    failures_ = 0;
  }
  return record;
}

Clock::duration Connection::maxWait() const {
  if (!link_) return nextAttempt_ - Clock::now();
  return link_->mayHoldMore() ? Clock::duration{} : Clock::duration(kPingInterval) / 4;
}

}  // namespace pxc::remote
