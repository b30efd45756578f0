// Connections that have not yet shown the key. They are few, last seconds, and get nothing but the handshake.
#pragma once

#include <list>

#include "apps/pixelcrypt-remote/link/link.h"

namespace pxc::remote {

struct Arrival {
  Link link;
  Address peer;
};

class Doorway : public NonCopyable {
 public:
  static constexpr size_t kMaxWaiting = 32;

  Doorway(const Tls& tls, File listener) : tls_(tls), listener_(std::move(listener)) {}

  Address address() const { return addressOf(listener_); }
  std::vector<pollfd> awaited() const;
  // Those that have been authenticated since the last call.
  std::list<Arrival> admit();

 private:
  void makeRoom();
  void report(const Address& peer, std::string_view reason);

  const Tls& tls_;
  File listener_;
  std::list<Arrival> waiting_;  // the oldest first
  Clock::time_point reportsUntil_;
};

}  // namespace pxc::remote
