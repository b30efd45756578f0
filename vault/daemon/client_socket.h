// The daemon's end of a client's socket, which is peeked at. A message is read only once its descriptors are
// held.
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
  // Hangs up at once, and leaves the closing to a thread for which nobody waits.
  ~ClientSocket();

  const File& file() const { return *file_; }
  // Keeps the connection's place in its user's limit until the closing has ended.
  void keep(std::shared_ptr<const void> place) { place_ = std::move(place); }

 private:
  std::unique_ptr<File> file_;
  std::shared_ptr<const void> place_;
};

}  // namespace pxc::vault
