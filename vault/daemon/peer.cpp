#include "vault/daemon/peer.h"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

namespace pxc::vault {
namespace {

std::vector<uint32_t> supplementaryGroups(const File& socket) {
  std::vector<uint32_t> groups;
  socklen_t size = 0;
  // If the buffer is too small, the call reports the size that it needs.
  while (getsockopt(socket.descriptor(), SOL_SOCKET, SO_PEERGROUPS, groups.data(), &size) != 0) {
    // A kernel without this option grants less, never more.
    if (errno != ERANGE) return {};
    groups.resize(size / sizeof(gid_t));
  }
  return groups;
}

}  // namespace

Peer peerOf(const File& socket) {
  ucred credentials{};
  socklen_t size = sizeof credentials;
  if (getsockopt(socket.descriptor(), SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0)
    failSystem("identify", "a client");
  Peer peer{credentials.uid, credentials.pid, supplementaryGroups(socket)};
  peer.groups.push_back(credentials.gid);
  std::ranges::sort(peer.groups);
  return peer;
}

}  // namespace pxc::vault
