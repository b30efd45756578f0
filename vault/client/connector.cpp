#include "vault/client/connector.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

namespace pxc::vault {
namespace {

bool isSameFile(const struct stat& first, const struct stat& second) {
  return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

template <typename T>
void attach(cmsghdr* header, int type, const T& value) {
  *header = {CMSG_LEN(sizeof value), SOL_SOCKET, type};
  std::memcpy(CMSG_DATA(header), &value, sizeof value);
}

}  // namespace

Connector::Connector(const File& socket) : socket_(fcntl(socket.descriptor(), F_DUPFD_CLOEXEC, 0)) {
  if (socket_ < 0) failSystem("keep", "the vault's socket");
  fstat(socket_, &identity_);
  stat("/", &root_);
}

Connector::~Connector() {
  if (isOurs()) close(socket_);
}

bool Connector::isOurs() const {
  struct stat now {};
  return fstat(socket_, &now) == 0 && isSameFile(now, identity_);
}

bool Connector::isOpen() const {
  pollfd watched{socket_, POLLRDHUP};
  return isOurs() && poll(&watched, 1, 0) == 0;
}

bool Connector::hasRootChanged() const {
  struct stat now {};
  return stat("/", &now) != 0 || !isSameFile(now, root_);
}

std::optional<File> Connector::connect() const {
  if (!isOpen()) return std::nullopt;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends.data()) != 0)
    failSystem("make", "a socket");
  File own(ends[0], "the vault's socket");
  const File daemons(ends[1], "the vault's socket");

  auto request = kConnectRequest;
  iovec part{request.data(), request.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred)) + CMSG_SPACE(sizeof(int))> control{};
  msghdr message{
      .msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  cmsghdr* first = CMSG_FIRSTHDR(&message);
  attach(first, SCM_CREDENTIALS, ucred{getpid(), geteuid(), getegid()});
  attach(CMSG_NXTHDR(&message, first), SCM_RIGHTS, daemons.descriptor());
  if (sendmsg(socket_, &message, MSG_NOSIGNAL) < 0) return std::nullopt;
  return own;
}

}  // namespace pxc::vault
