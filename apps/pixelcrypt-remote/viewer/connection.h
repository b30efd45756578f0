// The viewer's link to its server, which it makes again whenever it is lost.
#pragma once

#include <functional>

#include "apps/pixelcrypt-remote/link/link.h"

namespace pxc::remote {

class Connection : public NonCopyable {
 public:
  // Only resolves the address.
  Connection(const Tls& tls, std::string address);

  bool isOpen() const { return isOpen_; }
  // Works towards a link, and gives true as each one opens. Throws for a wrong key, or if the server has
  // never answered and has had some seconds to.
  bool reconnect();

  // Without a link these do nothing. No input is kept for the next.
  void send(const Record& record);
  void flush();
  std::optional<Record> receive();

  // What to wait for, and for how long at most. poll passes over the descriptor when there is no link.
  pollfd awaited() const { return link_ ? link_->awaited() : pollfd{-1}; }
  Clock::duration longestWait() const;

 private:
  void attempt(const std::function<void()>& action);
  void lose(const Error& reason);

  const Tls& tls_;
  std::string name_;
  std::vector<Address> addresses_;
  std::optional<Link> link_;
  size_t failures_ = 0;  // since the server last sent a message
  Clock::time_point nextAttempt_;
  std::optional<Clock::time_point> firstAttempt_;
  bool isOpen_ = false;
  bool hasBeenServed_ = false;
};

}  // namespace pxc::remote
