// The socket's file. Anyone may connect to it, so its folder decides who reaches the vault.
#pragma once

#include <sys/stat.h>

#include "base/file.h"
#include "base/owned.h"

namespace pxc::vault {

// Throws unless the folder can be written, and the path is free or is a socket on which nobody listens.
void checkSocketIsFree(const std::string& path);

class Listener : public NonCopyable {
 public:
  explicit Listener(std::string path);
  // Removes the socket's file, unless another has replaced it.
  ~Listener() override;

  const File& socket() const { return socket_; }

 private:
  std::string path_;
  File socket_;
  struct stat identity_ {};
};

}  // namespace pxc::vault
