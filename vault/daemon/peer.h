// The credentials of a socket's peer, as the kernel recorded them when it connected.
#pragma once

#include <vector>

#include "base/file.h"

namespace pxc::vault {

struct Peer {
  uint32_t user;
  int32_t process;
  std::vector<uint32_t> groups;  // sorted, and with the primary one
};

Peer peerOf(const File& socket);

}  // namespace pxc::vault
