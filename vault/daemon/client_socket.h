// The daemon's end of a client's socket. Each message is peeked at first, and is read only once the daemon
// holds the descriptors that it carries.
//
// A client can attach descriptors to what it sends. They are closed by the thread that reads them or closes
// this socket, and that can block for as long as the client likes, as with SO_LINGER.
#pragma once

#include <memory>

#include "base/file.h"

namespace pxc::vault {

class ClientSocket {
 public:
  explicit ClientSocket(File accepted) : file_(std::make_unique<File>(std::move(accepted))) {}
  ClientSocket(ClientSocket&&) = default;
  // Shuts the socket down at once, and closes it on a detached thread.
  ~ClientSocket();

  const File& file() const { return *file_; }
  // Keeps the connection counted against its user's limit until the close has finished.
  void keep(std::shared_ptr<const void> quota) { quota_ = std::move(quota); }

 private:
  std::unique_ptr<File> file_;
  std::shared_ptr<const void> quota_;
};

}  // namespace pxc::vault
