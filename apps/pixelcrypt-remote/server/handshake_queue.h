// Holds connections that have not yet authenticated. They are limited in number, time out in seconds, and get
// nothing but the handshake.
#pragma once

#include <list>

#include "apps/pixelcrypt-remote/link/link.h"

namespace pxc::remote {

struct IncomingLink {
  Link link;
  Address peer;
};

class HandshakeQueue : public NonCopyable {
 public:
  static constexpr size_t kMaxWaiting = 32;

  HandshakeQueue(const Tls& tls, File listener) : tls_(tls), listener_(std::move(listener)) {}

  Address address() const { return addressOf(listener_); }
  std::vector<pollfd> awaited() const;
  // Returns the connections that have authenticated since the last call.
  std::list<IncomingLink> admit();

 private:
  void makeRoom();
  void report(const Address& peer, std::string_view reason);

  const Tls& tls_;
  File listener_;
  std::list<IncomingLink> waiting_;  // the oldest first
  Clock::time_point reportsUntil_;
};

}  // namespace pxc::remote
