// One connection between a server and a viewer, as records. No call blocks, and after one has thrown the link
// is of no more use.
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

  // True once both ends are authenticated; only then may the rest be called.
  bool shakeHands();

  void send(RecordKind kind, ByteView body = {});
  void send(const Record& record) { send(record.kind, record.body); }
  // Call it often: it also pings, and throws if the other end has been silent for too long.
  void flush();
  bool isFlushed() const { return outgoing_.empty(); }
  std::optional<Record> receive();

  Clock::duration silence() const { return Clock::now() - heardAt_; }
  // What to wait for, unless it may already hold more records.
  pollfd awaited() const;
  bool mayHoldMore() const { return mayHoldMore_; }

 private:
  bool succeeded(int result);

  File socket_;
  TlsConnection connection_;
  RecordReader reader_;
  Bytes outgoing_;
  size_t written_ = 0;
  size_t offered_ = 0;  // by a write that had to wait, which OpenSSL wants repeated at the same length
  Clock::time_point heardAt_ = Clock::now();
  Clock::time_point spokeAt_ = heardAt_;
  bool authenticated_ = false;
  bool mayHoldMore_ = false;
};

}  // namespace pxc::remote
