// The viewer's link to its server, which reconnects whenever it is lost.
#pragma once

#include <functional>

#include "apps/pixelcrypt-remote/viewer/credentials.h"

namespace pxc::remote {

class Connection : public NonCopyable {
 public:
  // Resolves the address, but does not connect yet.
  Connection(const Credentials& credentials, std::string address);

  bool isOpen() const { return isOpen_; }
  // Advances the connection attempt, and returns true each time a link opens. Throws for a wrong key, or if
  // the server has never answered within a few seconds.
  bool reconnect();

  // These do nothing while there is no link. Input is not queued for the next link.
  void send(const Record& record);
  void flush();
  std::optional<Record> receive();
  // Describes the record that was just received.
  Arrival arrival() const { return link_->arrival(); }

  // These say what to poll for, and the longest timeout. With no link the descriptor is -1, which poll
  // ignores.
  pollfd awaited() const { return link_ ? link_->awaited() : pollfd{-1}; }
  Clock::duration maxWait() const;

 private:
  void attempt(const std::function<void()>& action);
  Error refusal() const;
  bool logIn();
  void lose(const Error& reason);

  const Credentials& credentials_;
  std::string name_;
  std::vector<Address> addresses_;
  std::optional<Link> link_;
  size_t failures_ = 0;  // since the server last sent a message
  Clock::time_point nextAttempt_;
  std::optional<Clock::time_point> firstAttempt_;
  bool hasSentLogin_ = false;
  bool isOpen_ = false;
  bool hasBeenServed_ = false;
};

}  // namespace pxc::remote
