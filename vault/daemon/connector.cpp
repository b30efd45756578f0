#include "vault/daemon/connector.h"

#include <sys/socket.h>

#include <cstring>

#include "vault/protocol/protocol.h"

namespace pxc::vault {
namespace {

template <typename T>
T socketOption(const File& socket, int option) {
  T value{};
  socklen_t size = sizeof value;
  getsockopt(socket.descriptor(), SOL_SOCKET, option, &value, &size);
  return value;
}

template <typename T>
std::optional<T> attachment(msghdr& message, int type) {
  for (cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr; header = CMSG_NXTHDR(&message, header)) {
    if (header->cmsg_type != type || header->cmsg_len < CMSG_LEN(sizeof(T))) continue;
    T value{};
    std::memcpy(&value, CMSG_DATA(header), sizeof value);
    return value;
  }
  return std::nullopt;
}

// A socket that is connected to some other program would otherwise have that program's identity.
bool isMadeBy(const File& socket, const ucred& sender) {
  const auto maker = socketOption<ucred>(socket, SO_PEERCRED);
  return socketOption<int>(socket, SO_DOMAIN) == AF_UNIX &&
         socketOption<int>(socket, SO_TYPE) == SOCK_SEQPACKET &&
         socketOption<int>(socket, SO_ACCEPTCONN) == 0 && maker.pid == sender.pid &&
         maker.uid == sender.uid && maker.gid == sender.gid;
}

}  // namespace

// These peek first, so that the last close of a descriptor is never this thread's: see ClientSocket.
bool takeConnectorHello(const File& socket) {
  msghdr message{};
  return recvmsg(socket.descriptor(), &message, MSG_PEEK | MSG_DONTWAIT) >= 0 &&
         (message.msg_flags & MSG_CTRUNC) == 0 && recvmsg(socket.descriptor(), &message, MSG_DONTWAIT) >= 0;
}

std::optional<ClientSocket> takeOfferedSocket(const File& connector) {
  const int on = 1;
  setsockopt(connector.descriptor(), SOL_SOCKET, SO_PASSCRED, &on, sizeof on);
  auto request = kConnectRequest;
  iovec part{request.data(), request.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred)) + CMSG_LEN(sizeof(int))> control{};
  msghdr message{
      .msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  if (recvmsg(connector.descriptor(), &message, MSG_PEEK | MSG_DONTWAIT | MSG_CMSG_CLOEXEC) < 0)
    return std::nullopt;
  const std::optional<int> descriptor = attachment<int>(message, SCM_RIGHTS);
  if (!descriptor) return std::nullopt;
  ClientSocket offered(File(*descriptor, "a client"));
  const std::optional<ucred> sender = attachment<ucred>(message, SCM_CREDENTIALS);
  if ((message.msg_flags & MSG_CTRUNC) != 0 || !sender || !isMadeBy(offered.file(), *sender))
    return std::nullopt;
  recv(connector.descriptor(), request.data(), request.size(), MSG_DONTWAIT);
  return offered;
}

}  // namespace pxc::vault
