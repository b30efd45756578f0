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

class Link {
 public:
  Link(const Tls& tls, File socket);

  // Returns true once both ends are authenticated. Only then may the other functions be called.
  bool handshake();

  void send(RecordKind kind, ByteView body = {});
  void send(const Record& record) { send(record.kind, record.body); }
  // Call it often: it also pings, and throws if the other end has been silent for too long.
  void flush();
  bool isFlushed() const { return outgoing_.empty(); }
  std::optional<Record> receive();

  Clock::duration silence() const { return Clock::now() - receivedAt_; }
  // Returns what to poll for. Do not wait on it while mayHoldMore() is true.
  pollfd awaited() const;
  bool mayHoldMore() const { return mayHoldMore_; }

 private:
  bool succeeded(int result);

  File socket_;
  TlsConnection connection_;
  RecordReader reader_;
  Bytes outgoing_;
  size_t written_ = 0;
  size_t offered_ = 0;  // the length of a blocked write, which OpenSSL requires the retry to repeat
  Clock::time_point receivedAt_ = Clock::now();
  Clock::time_point sentAt_ = receivedAt_;
  bool authenticated_ = false;
  bool mayHoldMore_ = false;
};

}  // namespace pxc::remote
