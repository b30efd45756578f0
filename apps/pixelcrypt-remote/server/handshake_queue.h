// Holds connections that have not yet authenticated. They are limited in number, time out in seconds, and get
// nothing but the handshake and a login challenge.
#pragma once

#include <list>

#include "apps/pixelcrypt-remote/link/login.h"
#include "apps/pixelcrypt-remote/server/users.h"

namespace pxc::remote {

struct IncomingLink {
  Link link;
  Address peer;
  std::optional<Challenge> challenge{};  // a viewer with the shared key gets none
};

class HandshakeQueue : public NonCopyable {
 public:
  static constexpr size_t kMaxWaiting = 32;

  // `users` is null if the server has no host key.
  HandshakeQueue(const Tls& tls, Users* users, File listener)
      : tls_(tls), users_(users), listener_(std::move(listener)) {}

  Address address() const { return addressOf(listener_); }
  std::vector<pollfd> awaited() const;
  // Returns the connections that have authenticated since the last call.
  std::list<IncomingLink> admit();

 private:
  bool advance(IncomingLink& incoming);
  void takeLogin(IncomingLink& incoming, const Record& record);
  void makeRoom();
  void report(const Address& peer, std::string_view reason);

  const Tls& tls_;
  Users* users_;
  File listener_;
  std::list<IncomingLink> waiting_;  // the oldest first
  Clock::time_point reportsUntil_;
};

}  // namespace pxc::remote
