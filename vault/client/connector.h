// A socket through which a forked child can connect after a chroot has hidden the daemon's path.
//
// The socket is declared a connector before any child can write to it, so it never grants the use of its
// creator's keys. The daemon identifies each new connection by the user that the child has by then. A
// descriptor of the socket's folder would be simpler, but would let the child escape the chroot.
#pragma once

#include <sys/stat.h>

#include "base/owned.h"
#include "vault/protocol/protocol.h"

namespace pxc::vault {

// The host program may close the descriptor and reuse its number, so each use checks the socket's identity.
class Connector : public NonCopyable {
 public:
  // Duplicates a socket on which kConnectorHello has been sent to a trusted daemon.
  explicit Connector(const File& socket);
  ~Connector() override;

  // Returns a new connection that has not sent its Hello yet, or none if the daemon has gone.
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
