#include "vault/daemon/acceptor.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "vault/daemon/connector.h"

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

void sendWelcome(const File& socket, const Welcome& welcome, const File& memory, const File& doorbell) {
  const std::array<int, 2> descriptors = {memory.descriptor(), doorbell.descriptor()};
  Bytes bytes = encode(welcome);
  iovec part{bytes.data(), bytes.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof descriptors)> control{};
  const msghdr message{
      .msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  auto* header = new (control.data()) cmsghdr{CMSG_LEN(sizeof descriptors), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), descriptors.data(), sizeof descriptors);
  if (sendmsg(socket.descriptor(), &message, MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
    failSystem("greet", "a client");
}

}  // namespace

Door::Door(Service& service, const std::string& socket) : service_(service), listener_(socket) {
  events_.add(listener_.socket(), EPOLLIN);
}

Door::~Door() {
  // Closing the listener would close those that still wait, in this thread.
  shutdown(listener_.socket().descriptor(), SHUT_RDWR);
  while (!guests_.empty()) bestEffort([&] { dismiss(guests_.begin()->first); });
  bestEffort([&] {
    while (acceptNext()) continue;
  });
}

void Door::turnAway(const File& socket, pxc_status status) {
  const Bytes refusal = encode(Welcome{.status = status});
  send(socket.descriptor(), refusal.data(), refusal.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  ++service_.metrics.refusedConnections;
}

std::optional<ClientSocket> Door::acceptNext() const {
  File socket(accept4(listener_.socket().descriptor(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC),
              "a client");
  if (socket.descriptor() < 0) return std::nullopt;
  return ClientSocket(std::move(socket));
}

void Door::admit(ClientSocket socket) {
  Peer peer = peerOf(socket.file());
  std::erase_if(users_, [](const auto& user) { return user.second.expired(); });
  std::weak_ptr<Share>& known = users_[peer.user];
  if (guests_.size() >= kMaxConnections || static_cast<size_t>(known.use_count()) >= kMaxConnectionsPerUser)
    return turnAway(socket.file(), PXC_ERROR_LIMIT);
  std::shared_ptr<Share> share = known.lock();
  if (!share) known = share = std::make_shared<Share>();

  // One owner of the share, however many hold the place, so that the connection counts once.
  const auto place = std::make_shared<std::shared_ptr<Share>>(std::move(share));
  socket.keep(place);
  auto connection =
      std::make_shared<Connection>(std::move(peer), std::shared_ptr<Share>(place, place->get()));
  events_.add(socket.file(), EPOLLIN | EPOLLRDHUP);
  const int descriptor = socket.file().descriptor();
  guests_.emplace(descriptor, Guest{std::move(socket), std::move(connection)});
  ++service_.metrics.connections;
}

void Door::admitThrough(const File& connector, ByteView message) {
  std::optional<ClientSocket> offered =
      std::ranges::equal(message, kConnectRequest) ? takeOfferedSocket(connector) : std::nullopt;
  if (!offered) fail(PXC_ERROR_FORMAT, "the client offers no socket of its own");
  bestEffort([&] { admit(std::move(*offered)); });
}

void Door::greet(Guest& guest) {
  const File& socket = guest.socket.file();
  std::array<uint8_t, kMaxGreetingSize> bytes{};
  const ssize_t size = recv(socket.descriptor(), bytes.data(), bytes.size(), MSG_PEEK | MSG_DONTWAIT);
  if (size < 0 && errno == EAGAIN) return;
  try {
    const ByteView message = ByteView(bytes).first(size > 0 ? size : 0);
    if (guest.isConnector) return admitThrough(socket, message);
    if (std::ranges::equal(message, kConnectorHello)) {
      if (!takeConnectorHello(socket)) fail(PXC_ERROR_FORMAT, "a connector's hello comes with nothing");
      guest.isConnector = true;
      return;
    }
    const Hello hello = decodeHello(message);
    if (hello.oldestVersion > kProtocolVersion || hello.newestVersion < kProtocolVersion)
      fail(PXC_ERROR_VERSION, "the client speaks another version");
    const File memory = newRingMemory();
    guest.connection->ring = mapRing(memory);
    shutdown(socket.descriptor(), SHUT_RD);
    events_.change(socket, EPOLLHUP);
    service_.scheduler.add(guest.connection);
    sendWelcome(socket, service_.welcome, memory, guest.connection->doorbell.file());
  } catch (const Error& error) {
    turnAway(socket, error.status());
    dismiss(socket.descriptor());
  }
}

void Door::dismiss(int descriptor) {
  const Guest guest = std::move(guests_.extract(descriptor).mapped());
  --service_.metrics.connections;
  guest.connection->isClosed = true;
  service_.tenancies.leave(*guest.connection);
  events_.remove(guest.socket.file());
  service_.scheduler.remove(*guest.connection);
}

void Door::attend(std::chrono::milliseconds most) {
  std::array<epoll_event, 1> room{};
  for (const epoll_event& event : events_.wait(room, static_cast<int>(most.count()))) {
    const int descriptor = event.data.fd;
    const auto found = guests_.find(descriptor);
    if (found == guests_.end()) {
      bestEffort([&] {
        if (std::optional<ClientSocket> socket = acceptNext()) return admit(std::move(*socket));
        // With no descriptor left, the listener would stay readable.
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      });
    } else if (event.events == EPOLLIN && !found->second.connection->ring) {
      greet(found->second);
    } else {
      dismiss(descriptor);
    }
  }
}

}  // namespace pxc::vault
