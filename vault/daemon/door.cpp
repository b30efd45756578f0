#include "vault/daemon/door.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <thread>

namespace pxc::vault {
namespace {

// Sealed, because a ring that shrank would end the daemon with SIGBUS.
File newRingMemory() {
  File memory(memfd_create("pixelcrypt-vault-ring", MFD_CLOEXEC | MFD_ALLOW_SEALING), "a ring");
  if (memory.descriptor() < 0 || ftruncate(memory.descriptor(), sizeof(Ring)) != 0 ||
      fcntl(memory.descriptor(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    failSystem("make", "a ring");
  }
  return memory;
}

void sendWelcome(const File& socket, const Welcome& welcome, const File& memory) {
  Bytes bytes = encode(welcome);
  iovec part{bytes.data(), bytes.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  const msghdr message{
      .msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  auto* header = new (control.data()) cmsghdr{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  const int descriptor = memory.descriptor();
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  if (sendmsg(socket.descriptor(), &message, MSG_NOSIGNAL) < 0) failSystem("greet", "a client");
}

}  // namespace

Door::Door(Service& service, const std::string& socket) : service_(service), listener_(socket) {
  events_.add(listener_.socket(), EPOLLIN);
}

Door::~Door() {
  while (!connections_.empty()) bestEffort([&] { dismiss(connections_.begin()->first); });
}

void Door::turnAway(const File& socket, pxc_status status) {
  const Bytes refusal = encode(Welcome{.status = status});
  send(socket.descriptor(), refusal.data(), refusal.size(), MSG_NOSIGNAL);
  ++service_.metrics.refusedConnections;
}

void Door::admit() {
  File socket(accept4(listener_.socket().descriptor(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC),
              "a client");
  // With no descriptor left, the listener would stay readable.
  if (socket.descriptor() < 0) return std::this_thread::sleep_for(std::chrono::milliseconds(10));
  Peer peer = peerOf(socket);
  std::erase_if(users_, [](const auto& user) { return user.second.expired(); });
  std::weak_ptr<Share>& known = users_[peer.user];
  if (connections_.size() >= kMostConnections ||
      static_cast<size_t>(known.use_count()) >= kMostConnectionsPerUser)
    return turnAway(socket, PXC_ERROR_LIMIT);
  std::shared_ptr<Share> share = known.lock();
  if (!share) known = share = std::make_shared<Share>();

  events_.add(socket, EPOLLIN | EPOLLRDHUP);
  const int descriptor = socket.descriptor();
  connections_.emplace(descriptor,
                       std::make_shared<Connection>(std::move(socket), std::move(peer), std::move(share)));
  ++service_.metrics.connections;
}

void Door::greet(const std::shared_ptr<Connection>& connection) {
  std::array<uint8_t, kMostGreetingSize> bytes{};
  const ssize_t size = recv(connection->socket.descriptor(), bytes.data(), bytes.size(), 0);
  if (size < 0 && errno == EAGAIN) return;
  try {
    const Hello hello = decodeHello(ByteView(bytes).first(size > 0 ? size : 0));
    if (hello.oldestVersion > kProtocolVersion || hello.newestVersion < kProtocolVersion)
      fail(PXC_ERROR_VERSION, "the client speaks another version");
    const File memory = newRingMemory();
    connection->ring = mapRing(memory);
    events_.change(connection->socket, EPOLLRDHUP);
    service_.scheduler.add(connection);
    sendWelcome(connection->socket, service_.welcome, memory);
  } catch (const Error& error) {
    turnAway(connection->socket, error.status());
    dismiss(connection->socket.descriptor());
  }
}

void Door::dismiss(int descriptor) {
  const std::shared_ptr<Connection> connection = std::move(connections_.extract(descriptor).mapped());
  --service_.metrics.connections;
  connection->isClosed = true;
  events_.remove(connection->socket);
  service_.scheduler.remove(*connection);
}

void Door::attend(std::chrono::milliseconds most) {
  std::array<epoll_event, 1> room{};
  for (const epoll_event& event : events_.wait(room, static_cast<int>(most.count()))) {
    const int descriptor = event.data.fd;
    const auto found = connections_.find(descriptor);
    if (found == connections_.end()) {
      bestEffort([&] { admit(); });
    } else if (event.events == EPOLLIN && !found->second->ring) {
      greet(found->second);
    } else {
      dismiss(descriptor);
    }
  }
}

}  // namespace pxc::vault
