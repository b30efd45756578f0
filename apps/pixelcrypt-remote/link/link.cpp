#include "apps/pixelcrypt-remote/link/link.h"

#include <openssl/err.h>

#include <array>

#include "base/host_crypto.h"

namespace pxc::remote {
namespace {

// SSL_get_error reads both the error queue and errno.
void clearErrors() {
  ERR_clear_error();
  errno = 0;
}

}  // namespace

Link::Link(const Tls& tls, File socket)
    : tls_(tls), socket_(std::move(socket)), connection_(tls.begin(socket_.descriptor())) {}

// Returns false if the operation would block.
bool Link::succeeded(int result) {
  const int systemError = errno;
  const int outcome = SSL_get_error(connection_.get(), result);
  if (outcome == SSL_ERROR_NONE) return true;
  if (outcome == SSL_ERROR_WANT_READ || outcome == SSL_ERROR_WANT_WRITE) return false;
  if (outcome == SSL_ERROR_SSL) tls_.failTls();
  throw Error(PXC_ERROR_IO, outcome == SSL_ERROR_SYSCALL && systemError != 0
                                ? std::generic_category().message(systemError)
                                : "the other end closed the connection");
}

bool Link::handshake() {
  if (needsLogin_ && Clock::now() > openedAt_ + kHandshakeTime)
    fail(PXC_ERROR_IO, "no {} within {} seconds", authenticated_ ? "login" : "handshake",
         kHandshakeTime.count());
  if (authenticated_) return true;
  clearErrors();
  if (!succeeded(SSL_do_handshake(connection_.get()))) return false;
  if (tls_.checkHandshake(connection_.get())) noteLogin();
  receivedAt_ = Clock::now();
  return authenticated_ = mayHoldMore_ = true;
}

void Link::noteLogin() {
  needsLogin_ = false;
  reader_.setLimit(tls_.end() == End::Server ? kMaxToServer : kMaxToViewer);
}

ChannelBinding Link::channelBinding() const {
  constexpr std::string_view kLabel = "EXPORTER-Channel-Binding";
  ChannelBinding binding{};
  checkOpenSsl(SSL_export_keying_material(connection_.get(), binding.data(), binding.size(), kLabel.data(),
                                          kLabel.size(), nullptr, 0, 0),
               "export the channel binding");
  return binding;
}

void Link::send(RecordKind kind, ByteView body) {
  if (outgoing_.size() > kMaxToViewer) fail(PXC_ERROR_IO, "the other end has stopped reading");
  appendRecord(outgoing_, kind, body);
  sentAt_ = Clock::now();
}

void Link::sendLast(RecordKind kind) noexcept {
  bestEffort([&] {
    send(kind);
    flush();
  });
}

void Link::flush() {
  if (!authenticated_) fail(PXC_ERROR_STATE, "nothing may be sent before the handshake");
  if (!mayHoldMore_ && silence() > kMaxSilence)
    fail(PXC_ERROR_IO, "the other end has been silent for {} seconds", kMaxSilence.count());
  if (isFlushed() && Clock::now() - sentAt_ >= kPingInterval) send(RecordKind::Ping);
  for (size_t count = 0; written_ < outgoing_.size(); written_ += count) {
    if (offered_ == 0) offered_ = outgoing_.size() - written_;
    clearErrors();
    if (!succeeded(SSL_write_ex(connection_.get(), &outgoing_[written_], offered_, &count))) return;
    offered_ = 0;
  }
  outgoing_.clear();
  written_ = 0;
}

// Bytes that came while this end was busy say nothing of the link's rate, so only the later ones are timed.
void Link::timeArrival(bool isWhole) {
  const Progress now{BIO_number_read(SSL_get_rbio(connection_.get())), Clock::now()};
  if (!isWhole) {
    if (!waitingSince_ && now.bytes > bytesAtLatestRecord_) waitingSince_ = now;
    return;
  }
  const Progress start = std::exchange(waitingSince_, std::nullopt).value_or(now);
  arrival_ = {static_cast<uint32_t>(now.bytes - start.bytes),
              static_cast<uint32_t>((now.time - start.time) / std::chrono::microseconds(1))};
  bytesAtLatestRecord_ = now.bytes;
}

std::optional<Record> Link::receive() {
  if (!authenticated_) fail(PXC_ERROR_STATE, "nothing may be read before the handshake");
  std::array<uint8_t, SSL3_RT_MAX_PLAIN_LENGTH> chunk;
  for (size_t count = 0;; receivedAt_ = Clock::now()) {
    std::optional<Record> record = reader_.next();
    mayHoldMore_ = record.has_value();
    clearErrors();
    if (record || !succeeded(SSL_read_ex(connection_.get(), chunk.data(), chunk.size(), &count))) {
      timeArrival(record.has_value());
      return record;
    }
    reader_.feed({chunk.data(), count});
  }
}

pollfd Link::awaited() const {
  const bool writes = !isFlushed() || SSL_want_write(connection_.get());
  return {socket_.descriptor(), static_cast<short>(writes ? POLLIN | POLLOUT : POLLIN)};
}

}  // namespace pxc::remote
