// A socket through which a forked child can connect after a chroot has hidden the daemon's path.
//
// It is declared a connector before any child can speak on it, so it never gives the use of its maker's keys.
// The daemon knows each new connection by the user that the child has by then. A descriptor of the socket's
// folder would be simpler, but would open the jail.
#pragma once

#include <sys/stat.h>

#include "base/owned.h"
#include "vault/protocol/protocol.h"

namespace pxc::vault {

// The program may close the descriptor, and give its number to something else.
class Connector : public NonCopyable {
 public:
  // Of a socket on which a trusted daemon has been sent kConnectorHello.
  explicit Connector(const File& socket);
  ~Connector() override;

  // A socket that has yet to be greeted, or none if that daemon has gone.
  std::optional<File> connect() const;
  int descriptor() const { return socket_; }
  bool isOpen() const;
  bool hasRootChanged() const;

 private:
  bool isOurs() const;

  int socket_;
  struct stat identity_ {};
  struct stat root_ {};
};

}  // namespace pxc::vault
