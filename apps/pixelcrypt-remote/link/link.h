// One connection between a server and a viewer, which carries records. No call blocks. After a call has
// thrown, the link is unusable.
#pragma once

#include "apps/pixelcrypt-remote/link/records.h"
#include "apps/pixelcrypt-remote/link/socket.h"
#include "apps/pixelcrypt-remote/link/tls.h"

namespace pxc::remote {

constexpr auto kHandshakeTime = std::chrono::seconds(5);
constexpr auto kPingInterval = std::chrono::seconds(1);
constexpr auto kMaxSilence = std::chrono::seconds(30);

using ChannelBinding = std::array<uint8_t, 32>;

class Link {
 public:
  // The Tls must outlive the link.
  Link(const Tls& tls, File socket);

  // Returns true once TLS has done its part. Only then may the other functions be called.
  bool handshake();
  // If so, TLS has authenticated the server alone, and only short records are taken until noteLogin().
  bool needsLogin() const { return needsLogin_; }
  void noteLogin();
  // Returns RFC 9266's tls-exporter value, which no other connection has.
  ChannelBinding channelBinding() const;

  void send(RecordKind kind, ByteView body = {});
  void send(const Record& record) { send(record.kind, record.body); }
  // Tries to say why the link is about to close.
  void sendLast(RecordKind kind) noexcept;
  // Call it often: it also pings, and throws if the other end has been silent for too long.
  void flush();
  bool isFlushed() const { return outgoing_.empty(); }
  std::optional<Record> receive();
  // Describes the latest record that was received.
  Arrival arrival() const { return arrival_; }

  Clock::duration silence() const { return Clock::now() - receivedAt_; }
  // Returns what to poll for. Do not wait on it while mayHoldMore() is true.
  pollfd awaited() const;
  bool mayHoldMore() const { return mayHoldMore_; }

 private:
  struct Progress {
    uint64_t bytes;
    Clock::time_point time;
  };

  bool succeeded(int result);
  void timeArrival(bool isWhole);

  const Tls& tls_;
  File socket_;
  TlsConnection connection_;
  RecordReader reader_{kMaxLoginRecord};
  Bytes outgoing_;
  size_t written_ = 0;
  size_t offered_ = 0;  // the length of a blocked write, which OpenSSL requires the retry to repeat
  Clock::time_point openedAt_ = Clock::now();
  Clock::time_point receivedAt_ = openedAt_;
  Clock::time_point sentAt_ = openedAt_;
  uint64_t bytesAtLatestRecord_ = 0;
  std::optional<Progress> waitingSince_;  // set once the socket has run dry within a record
  Arrival arrival_;
  bool authenticated_ = false;
  bool needsLogin_ = true;
  bool mayHoldMore_ = false;
};

}  // namespace pxc::remote
